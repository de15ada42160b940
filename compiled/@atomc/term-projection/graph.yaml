atom: "@atomc/term-projection"
relations:
  - {type: "related", target: "@atomc/value-core-ceiling"}
  - {type: "related", target: "@atomc/value-summary-ceiling"}
incoming:
  - {type: "related", source: "@atomc/fact-summary-is-read-alone"}
  - {type: "related", source: "@atomc/term-atom"}
