id: "@atomc/source-semantic-versioning"
kind: "source"
version: "1.0.0"
name: "SemanticVersioning"
claim: "Semantic Versioning 2.0.0"
domain: "linking"
content_hash: "sha256:5e499bb0323b322377f31f1502d50c7bbdc0b0c613614fe0d88be0550baecb89"
tokens:
  summary: 16
  core: 45
  full: 80
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "linking/source-semantic-versioning.prime"
atomc_format: 1
