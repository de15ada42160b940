id: "@atomc/type-lifecycle"
kind: "type"
version: "1.0.0"
name: "Lifecycle"
claim: "The `lifecycle` field marks an atom as deprecated."
description: "The `lifecycle` field marks an atom as deprecated."
domain: "linking"
content_hash: "sha256:9b28ebe7e3e799b5448628299b31c0fde46025d3e4e5261b969135668174e357"
tokens:
  summary: 16
  core: 83
  full: 105
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "linking/type-lifecycle.prime"
atomc_format: 1
