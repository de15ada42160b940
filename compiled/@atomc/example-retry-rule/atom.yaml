id: "@atomc/example-retry-rule"
kind: "example"
version: "1.0.0"
name: "RetryRule"
claim: "A rule about retries whose claim gives the action, the limit and the condition in one sentence."
description: "A rule about retries whose claim gives the action, the limit and the condition in one sentence."
domain: "authoring"
content_hash: "sha256:0959b4bc5fa7a530e74020fdea533b963ea3b46b88786aa69ec2aed7d8c841b9"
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
