id: "@atomc/fact-comments-are-not-content"
kind: "fact"
version: "1.0.0"
name: "CommentsAreNotContent"
claim: "Comments never reach an agent: no projection holds them."
domain: "syntax"
content_hash: "sha256:8890d4b910cb0743f533cae0e717ec13755c5ff64bbb96cdfe8b4364dda04ed3"
tokens:
  summary: 18
  core: 45
  full: 128
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/rule-cite-what-you-borrow"}
file: "syntax/fact-comments-are-not-content.prime"
atomc_format: 1
