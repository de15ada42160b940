id: "@atomc/metric-full-size"
kind: "metric"
version: "1.0.0"
name: "FullSize"
claim: "The token count of `full.md` shows whether an atom is still one idea."
description: "The token count of `full.md` shows whether an atom is still one idea."
domain: "budgets"
content_hash: "sha256:3d5bc24e3e15a394b528b053bdf76180af232ab6b1a40420e2d4dd966a2a5589"
tokens:
  summary: 22
  core: 58
  full: 121
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "budgets/metric-full-size.prime"
atomc_format: 1
