id: "@atomc/value-summary-ceiling"
kind: "value"
version: "1.0.0"
name: "Summary ceiling"
claim: "Summary ceiling = 50 tokens"
description: "No summary is ever longer than this."
domain: "budgets"
content_hash: "sha256:3fd40b694dafe03afd5aeb579a01ee6b69e03b3dc400d1f17e44861766482117"
tokens:
  summary: 20
  core: 35
  full: 122
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/rule-claim-fits-the-summary"}
file: "budgets/value-summary-ceiling.prime"
atomc_format: 1
