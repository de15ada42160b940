id: "@atomc/collection-first-atom"
kind: "collection"
version: "1.0.0"
name: "FirstAtom"
claim: "What to read before writing your first atom."
description: "What to read before writing your first atom."
domain: "authoring"
content_hash: "sha256:84e63616153881186a56a733a0e7fb2d4d61c0385ee3f949e5a93779bdfc83eb"
tokens:
  summary: 14
  core: 98
  full: 124
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "includes", target: "@atomc/method-write-an-atom"}
  - {type: "includes", target: "@atomc/rule-claim-fits-the-summary"}
  - {type: "includes", target: "@atomc/rule-claim-stands-alone"}
  - {type: "includes", target: "@atomc/rule-one-claim-per-atom"}
  - {type: "includes", target: "@atomc/taxonomy-choosing-a-kind"}
includes:
  - "@atomc/method-write-an-atom"
  - "@atomc/rule-one-claim-per-atom"
  - "@atomc/rule-claim-stands-alone"
  - "@atomc/rule-claim-fits-the-summary"
  - "@atomc/taxonomy-choosing-a-kind"
orchestration: "Follow the method, and hold the result against the three rules."
file: "authoring/collection-first-atom.prime"
atomc_format: 1
