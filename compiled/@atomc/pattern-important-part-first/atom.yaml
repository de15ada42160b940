id: "@atomc/pattern-important-part-first"
kind: "pattern"
version: "1.0.0"
name: "ImportantPartFirst"
claim: "Order sentences and list items so that any prefix of them is still good advice."
description: "Order sentences and list items so that any prefix of them is still good advice."
domain: "budgets"
content_hash: "sha256:23607c10727223dbc978df361e66e16069f26eadd7e54a0859e1154e9b45c4db"
tokens:
  summary: 22
  core: 70
  full: 147
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/value-core-ceiling"}
file: "budgets/pattern-important-part-first.prime"
atomc_format: 1
