id: "@atomc/template-rule"
kind: "template"
version: "1.0.0"
name: "Rule"
claim: "A starting point for a new rule."
description: "A starting point for a new rule."
domain: "syntax"
content_hash: "sha256:778f0bd785bb88fc0e58a4adcb27c2811f9efa141827d84cebc98c0d46465ce7"
tokens:
  summary: 12
  core: 50
  full: 155
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/example-retry-rule"}
file: "syntax/template-rule.prime"
atomc_format: 1
