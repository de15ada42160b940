atom: "@atomc/method-split-an-atom"
relations:
  - {type: "related", target: "@atomc/metric-full-size"}
  - {type: "related", target: "@atomc/rule-ids-are-forever"}
incoming:
  - {type: "related", source: "@atomc/anti-pattern-kitchen-sink"}
  - {type: "related", source: "@atomc/rule-one-claim-per-atom"}
