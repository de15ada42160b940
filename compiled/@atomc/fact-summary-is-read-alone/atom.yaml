id: "@atomc/fact-summary-is-read-alone"
kind: "fact"
version: "1.0.0"
name: "SummaryIsReadAlone"
claim: "An agent decides whether to open an atom from its summary alone."
domain: "budgets"
content_hash: "sha256:ccbff27d6a14af4f69ea9f937c294af627433f48017c00d1df621bc0487eac62"
tokens:
  summary: 21
  core: 49
  full: 109
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/rule-claim-stands-alone"}
  - {type: "related", target: "@atomc/term-projection"}
file: "budgets/fact-summary-is-read-alone.prime"
atomc_format: 1
