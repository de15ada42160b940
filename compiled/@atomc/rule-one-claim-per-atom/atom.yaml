id: "@atomc/rule-one-claim-per-atom"
kind: "rule"
version: "1.0.0"
name: "OneClaimPerAtom"
claim: "Give each atom exactly one claim that can be followed or disputed on its own."
domain: "authoring"
content_hash: "sha256:331eb24d1b407bd556aa3120c0c9421a73673bec2ef2062e7cf8889cace9b007"
tokens:
  summary: 23
  core: 75
  full: 147
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/anti-pattern-kitchen-sink"}
  - {type: "related", target: "@atomc/method-split-an-atom"}
  - {type: "validates-with", target: "@atomc/check-summary-test"}
file: "authoring/rule-one-claim-per-atom.prime"
atomc_format: 1
