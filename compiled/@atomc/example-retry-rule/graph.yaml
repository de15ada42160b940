atom: "@atomc/example-retry-rule"
relations: []
incoming:
  - {type: "related", source: "@atomc/rule-claim-stands-alone"}
  - {type: "related", source: "@atomc/template-rule"}
