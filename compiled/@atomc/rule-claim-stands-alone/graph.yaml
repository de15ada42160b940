atom: "@atomc/rule-claim-stands-alone"
relations:
  - {type: "derived-from", target: "@atomc/principle-write-for-a-reader-without-context"}
  - {type: "related", target: "@atomc/counter-example-topic-as-claim"}
  - {type: "related", target: "@atomc/example-retry-rule"}
  - {type: "validates-with", target: "@atomc/check-summary-test"}
incoming:
  - {type: "includes", source: "@atomc/collection-first-atom"}
  - {type: "related", source: "@atomc/fact-summary-is-read-alone"}
  - {type: "related", source: "@atomc/principle-write-for-a-reader-without-context"}
