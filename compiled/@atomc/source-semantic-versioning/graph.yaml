atom: "@atomc/source-semantic-versioning"
relations: []
incoming:
  - {type: "derived-from", source: "@atomc/rule-bump-the-version"}
  - {type: "related", source: "@atomc/rule-cite-what-you-borrow"}
