id: "@atomc/constraint-id-shape"
kind: "constraint"
version: "1.0.0"
name: "IdShape"
claim: "An id is `@scope/name`, made of letters, digits, `-`, `_` and `.`, and unique even when case is ignored."
domain: "linking"
content_hash: "sha256:c3795d8656b5d7c43c81bed19d9c04bedd3f0bc6e37d6b568db8baba539dcd79"
tokens:
  summary: 35
  core: 76
  full: 121
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "linking/constraint-id-shape.prime"
atomc_format: 1
