id: "@atomc/metric-full-size"
kind: "metric"
version: "1.0.0"
name: "FullSize"
claim: "The token count of `full.md` shows whether an atom is still one idea."
description: "The token count of `full.md` shows whether an atom is still one idea."
domain: "budgets"
content_hash: "sha256:9bf142ffd8bfc91a5c7406404bc717bd4d231b5184d8b9e24a80b6fc348ce389"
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
