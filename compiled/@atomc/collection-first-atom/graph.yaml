atom: "@atomc/collection-first-atom"
relations:
  - {type: "includes", target: "@atomc/method-write-an-atom"}
  - {type: "includes", target: "@atomc/rule-claim-fits-the-summary"}
  - {type: "includes", target: "@atomc/rule-claim-stands-alone"}
  - {type: "includes", target: "@atomc/rule-one-claim-per-atom"}
  - {type: "includes", target: "@atomc/taxonomy-choosing-a-kind"}
incoming: []
