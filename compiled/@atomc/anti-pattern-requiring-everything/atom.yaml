id: "@atomc/anti-pattern-requiring-everything"
kind: "anti-pattern"
version: "1.0.0"
name: "RequiringEverything"
claim: "Using `requires` for atoms that are merely good to know."
description: "Using `requires` for atoms that are merely good to know."
domain: "linking"
content_hash: "sha256:a76c7fa84605a7a6fe6aab3d858148dff9f84076785adba2b0242ea84ea88b0e"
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
