atom: "@atomc/term-atom"
relations:
  - {type: "related", target: "@atomc/rule-one-claim-per-atom"}
  - {type: "related", target: "@atomc/term-projection"}
incoming: []
