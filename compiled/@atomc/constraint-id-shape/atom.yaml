id: "@atomc/constraint-id-shape"
kind: "constraint"
version: "1.0.0"
name: "IdShape"
claim: "An id is `@scope/name`, made of letters, digits, `-`, `_` and `.`, and unique even when case is ignored."
domain: "linking"
content_hash: "sha256:70f55415539df3d06cc4921843072cb297fedaef19e7cfcb5d88957bb5c14b83"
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
