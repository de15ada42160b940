atom: "@atomc/check-summary-test"
relations: []
incoming:
  - {type: "validates-with", source: "@atomc/method-write-an-atom"}
  - {type: "validates-with", source: "@atomc/rule-claim-stands-alone"}
  - {type: "validates-with", source: "@atomc/rule-one-claim-per-atom"}
