id: "@atomc/voice-plain-and-direct"
kind: "voice"
version: "1.0.0"
name: "PlainAndDirect"
claim: "Write as a senior colleague would brief a new one: short sentences, in the imperative, with exact values."
description: "Write as a senior colleague would brief a new one: short sentences, in the imperative, with exact values."
domain: "authoring"
content_hash: "sha256:2d72e8fbe4bf57249b549b141886c86265e1b326fa01e5bdc9eecbeab633bf83"
tokens:
  summary: 28
  core: 85
  full: 112
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "authoring/voice-plain-and-direct.prime"
atomc_format: 1
