atom: "@atomc/rule-claim-fits-the-summary"
relations:
  - {type: "requires", target: "@atomc/value-summary-ceiling"}
incoming:
  - {type: "includes", source: "@atomc/collection-first-atom"}
  - {type: "related", source: "@atomc/value-summary-ceiling"}
