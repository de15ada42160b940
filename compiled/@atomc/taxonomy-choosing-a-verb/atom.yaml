id: "@atomc/taxonomy-choosing-a-verb"
kind: "taxonomy"
version: "1.0.0"
name: "ChoosingAVerb"
claim: "Choose the weakest edge verb that is true."
description: "Choose the weakest edge verb that is true."
domain: "linking"
content_hash: "sha256:437ed2f10539a040fc6b6e7bdc8335fe22cc9afeb696d72edca264c33802f5d8"
tokens:
  summary: 15
  core: 135
  full: 174
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/anti-pattern-requiring-everything"}
file: "linking/taxonomy-choosing-a-verb.prime"
atomc_format: 1
