atom: "@atomc/value-summary-ceiling"
relations:
  - {type: "related", target: "@atomc/rule-claim-fits-the-summary"}
incoming:
  - {type: "related", source: "@atomc/term-projection"}
  - {type: "requires", source: "@atomc/rule-claim-fits-the-summary"}
