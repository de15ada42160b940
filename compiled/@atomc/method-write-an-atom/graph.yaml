atom: "@atomc/method-write-an-atom"
relations:
  - {type: "related", target: "@atomc/taxonomy-choosing-a-kind"}
  - {type: "related", target: "@atomc/template-rule"}
  - {type: "requires", target: "@atomc/rule-one-claim-per-atom"}
  - {type: "validates-with", target: "@atomc/check-summary-test"}
incoming:
  - {type: "includes", source: "@atomc/collection-first-atom"}
