id: "@atomc/rule-claim-stands-alone"
kind: "rule"
version: "1.0.0"
name: "ClaimStandsAlone"
claim: "Write the claim as a full sentence that says what to do or what is true, not as a topic."
domain: "authoring"
content_hash: "sha256:74c41c6e56445fc087a1c059966a47b776263caf27a599c9912a001752f5acbf"
tokens:
  summary: 30
  core: 99
  full: 191
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "derived-from", target: "@atomc/principle-write-for-a-reader-without-context"}
  - {type: "related", target: "@atomc/counter-example-topic-as-claim"}
  - {type: "related", target: "@atomc/example-retry-rule"}
  - {type: "validates-with", target: "@atomc/check-summary-test"}
file: "authoring/rule-claim-stands-alone.prime"
atomc_format: 1
