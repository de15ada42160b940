atom: "@atomc/rule-one-claim-per-atom"
relations:
  - {type: "related", target: "@atomc/anti-pattern-kitchen-sink"}
  - {type: "related", target: "@atomc/method-split-an-atom"}
  - {type: "validates-with", target: "@atomc/check-summary-test"}
incoming:
  - {type: "includes", source: "@atomc/collection-first-atom"}
  - {type: "related", source: "@atomc/term-atom"}
  - {type: "requires", source: "@atomc/method-write-an-atom"}
