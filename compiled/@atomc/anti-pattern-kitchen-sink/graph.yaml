atom: "@atomc/anti-pattern-kitchen-sink"
relations:
  - {type: "related", target: "@atomc/method-split-an-atom"}
  - {type: "related", target: "@atomc/metric-full-size"}
incoming:
  - {type: "related", source: "@atomc/rule-one-claim-per-atom"}
