id: "@atomc/template-rule"
kind: "template"
version: "1.0.0"
name: "Rule"
claim: "A starting point for a new rule."
description: "A starting point for a new rule."
domain: "syntax"
content_hash: "sha256:8eb85a8c457b12d8414a72e17785c1657d14aa9932fbae739d42379d173ae3ef"
tokens:
  summary: 12
  core: 127
  full: 155
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/example-retry-rule"}
file: "syntax/template-rule.prime"
atomc_format: 1
