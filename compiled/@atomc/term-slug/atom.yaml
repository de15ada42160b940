id: "@atomc/term-slug"
kind: "term"
version: "1.0.0"
name: "Slug"
claim: "A short name that stands for an id in an edge, such as `rustic` for `@shed/persona-rustic`."
tags: ["vocabulary", "edges"]
domain: "linking"
content_hash: "sha256:34a5d1f94ad73095ddd3930cc147f0188de34e079d27059c5a49452e9a7db865"
tokens:
  summary: 33
  core: 47
  full: 135
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/rule-ids-are-forever"}
file: "linking/term-slug.prime"
atomc_format: 1
