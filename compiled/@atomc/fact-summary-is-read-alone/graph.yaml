atom: "@atomc/fact-summary-is-read-alone"
relations:
  - {type: "related", target: "@atomc/rule-claim-stands-alone"}
  - {type: "related", target: "@atomc/term-projection"}
incoming:
  - {type: "related", source: "@atomc/counter-example-topic-as-claim"}
