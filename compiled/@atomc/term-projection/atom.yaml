id: "@atomc/term-projection"
kind: "term"
version: "1.0.0"
name: "Projection"
claim: "An atom rendered as Markdown at one of three sizes: summary, core or full."
tags: ["vocabulary"]
domain: "budgets"
content_hash: "sha256:6ac674eae2dff124491b9badcbd8f05bf4250966eb07628f7ae229f7fe18c5f6"
tokens:
  summary: 25
  core: 38
  full: 122
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/value-core-ceiling"}
  - {type: "related", target: "@atomc/value-summary-ceiling"}
file: "budgets/term-projection.prime"
atomc_format: 1
