id: "@atomc/example-retry-rule"
kind: "example"
version: "1.0.0"
name: "RetryRule"
claim: "A rule about retries whose claim gives the action, the limit and the condition in one sentence."
description: "A rule about retries whose claim gives the action, the limit and the condition in one sentence."
domain: "authoring"
content_hash: "sha256:ceb1f72ee3a702f46f3841ef9268ecbd821e526ece657b4af6a564b612a225f2"
tokens:
  summary: 24
  core: 77
  full: 161
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "authoring/example-retry-rule.prime"
atomc_format: 1
