id: "@atomc/method-retire-an-atom"
kind: "method"
version: "1.0.0"
name: "RetireAnAtom"
claim: "Withdraw an atom without stranding those who still refer to it."
description: "Withdraw an atom without stranding those who still refer to it."
domain: "linking"
content_hash: "sha256:76d9c3f11844c1d1bdefe824644c063719cdbe56819ffb2831315dff0bcd29b5"
tokens:
  summary: 20
  core: 93
  full: 157
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "requires", target: "@atomc/type-lifecycle"}
file: "linking/method-retire-an-atom.prime"
atomc_format: 1
