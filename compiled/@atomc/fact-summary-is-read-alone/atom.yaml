id: "@atomc/fact-summary-is-read-alone"
kind: "fact"
version: "1.0.0"
name: "SummaryIsReadAlone"
claim: "An agent decides whether to open an atom from its summary alone."
domain: "budgets"
content_hash: "sha256:6bc2e1580e91ad3d9e47c20a0ebb79e62fc6013e1e9b408778b35c71e4ac38ad"
tokens:
  summary: 21
  core: 63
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
