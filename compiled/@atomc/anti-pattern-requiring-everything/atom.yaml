id: "@atomc/anti-pattern-requiring-everything"
kind: "anti-pattern"
version: "1.0.0"
name: "RequiringEverything"
claim: "Using `requires` for atoms that are merely good to know."
description: "Using `requires` for atoms that are merely good to know."
domain: "linking"
content_hash: "sha256:e3953c8a63a783fed388bf6678edfc0dacc6eb4668a878c457245f922f8a6320"
tokens:
  summary: 22
  core: 72
  full: 102
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "linking/anti-pattern-requiring-everything.prime"
atomc_format: 1
