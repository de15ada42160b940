atom: "@atomc/rule-cite-what-you-borrow"
relations:
  - {type: "related", target: "@atomc/source-semantic-versioning"}
incoming:
  - {type: "related", source: "@atomc/fact-comments-are-not-content"}
