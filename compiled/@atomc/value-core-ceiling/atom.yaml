id: "@atomc/value-core-ceiling"
kind: "value"
version: "1.0.0"
name: "Core ceiling"
claim: "Core ceiling = 200 tokens"
description: "No core is ever longer than this."
domain: "budgets"
content_hash: "sha256:952d74054c3608c33e803f77aaadcd11021dfc3702705e56d8af9307de20570f"
tokens:
  summary: 20
  core: 35
  full: 109
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/pattern-important-part-first"}
file: "budgets/value-core-ceiling.prime"
atomc_format: 1
