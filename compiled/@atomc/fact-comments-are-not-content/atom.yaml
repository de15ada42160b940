id: "@atomc/fact-comments-are-not-content"
kind: "fact"
version: "1.0.0"
name: "CommentsAreNotContent"
claim: "Comments never reach an agent: no projection holds them."
domain: "syntax"
content_hash: "sha256:feea57b56a25b25012400633dcb51c9b4e9ab3cd226f0f04a639a2603fc812a3"
tokens:
  summary: 18
  core: 67
  full: 128
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/rule-cite-what-you-borrow"}
file: "syntax/fact-comments-are-not-content.prime"
atomc_format: 1
