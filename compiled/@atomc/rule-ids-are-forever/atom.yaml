id: "@atomc/rule-ids-are-forever"
kind: "rule"
version: "1.0.0"
name: "IdsAreForever"
claim: "Never rename, reuse or delete the id of a published atom; deprecate it and name its successor."
domain: "linking"
content_hash: "sha256:b25c1cd25661197c37cb8167888dae9883138a1620b6c13a96fa9d9a9daa154f"
tokens:
  summary: 29
  core: 51
  full: 139
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/constraint-id-shape"}
  - {type: "related", target: "@atomc/method-retire-an-atom"}
file: "linking/rule-ids-are-forever.prime"
atomc_format: 1
