atom: "@atomc/rule-bump-the-version"
relations:
  - {type: "derived-from", target: "@atomc/source-semantic-versioning"}
incoming: []
