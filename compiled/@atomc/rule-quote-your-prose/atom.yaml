id: "@atomc/rule-quote-your-prose"
kind: "rule"
version: "1.0.0"
name: "QuoteYourProse"
claim: "Put every sentence in straight double quotes, and text of several lines in triple quotes."
domain: "syntax"
content_hash: "sha256:e867bc582d03dc39c0d11fc568150318bc247af1b2d201defd6750de33bce9a5"
tokens:
  summary: 24
  core: 66
  full: 153
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/fact-comments-are-not-content"}
file: "syntax/rule-quote-your-prose.prime"
atomc_format: 1
