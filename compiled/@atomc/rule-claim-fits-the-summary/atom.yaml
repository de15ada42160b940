id: "@atomc/rule-claim-fits-the-summary"
kind: "rule"
version: "1.0.0"
name: "ClaimFitsTheSummary"
claim: "Keep the claim to one sentence of at most 25 words, so that the summary holds it whole."
domain: "budgets"
content_hash: "sha256:940cbb5fe40bae8f6cc91b3824e7d3fdbe5d8863a7917212984bb091dbb22e18"
tokens:
  summary: 28
  core: 67
  full: 140
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "requires", target: "@atomc/value-summary-ceiling"}
file: "budgets/rule-claim-fits-the-summary.prime"
atomc_format: 1
