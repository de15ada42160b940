atom: "@atomc/counter-example-topic-as-claim"
relations:
  - {type: "related", target: "@atomc/fact-summary-is-read-alone"}
incoming:
  - {type: "related", source: "@atomc/rule-claim-stands-alone"}
