atom: "@atomc/metric-full-size"
relations: []
incoming:
  - {type: "related", source: "@atomc/anti-pattern-kitchen-sink"}
  - {type: "related", source: "@atomc/method-split-an-atom"}
