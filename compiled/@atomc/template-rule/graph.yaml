atom: "@atomc/template-rule"
relations:
  - {type: "related", target: "@atomc/example-retry-rule"}
incoming:
  - {type: "related", source: "@atomc/method-write-an-atom"}
