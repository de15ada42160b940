id: "@atomc/method-write-an-atom"
kind: "method"
version: "1.0.0"
name: "WriteAnAtom"
claim: "Turn one piece of knowledge into an atom, and check it as an agent will see it."
description: "Turn one piece of knowledge into an atom, and check it as an agent will see it."
domain: "authoring"
content_hash: "sha256:7c2412605ec10a2d0a65b2bee3fee1743aa5ab14d6d796da2d245c9e3fbced7f"
tokens:
  summary: 25
  core: 120
  full: 205
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/taxonomy-choosing-a-kind"}
  - {type: "related", target: "@atomc/template-rule"}
  - {type: "requires", target: "@atomc/rule-one-claim-per-atom"}
  - {type: "validates-with", target: "@atomc/check-summary-test"}
file: "authoring/method-write-an-atom.prime"
atomc_format: 1
