id: "@atomc/taxonomy-choosing-a-kind"
kind: "taxonomy"
version: "1.0.0"
name: "ChoosingAKind"
claim: "Choose an atom's kind by what the reader should do with it."
description: "Choose an atom's kind by what the reader should do with it."
domain: "authoring"
content_hash: "sha256:2e0ca5cdeb7c62b0b20618722b8ad0ee1be8fda364e842cb94016c75345cd812"
tokens:
  summary: 20
  core: 120
  full: 180
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/tradeoff-built-in-or-custom-kind"}
file: "authoring/taxonomy-choosing-a-kind.prime"
atomc_format: 1
