id: "@atomc/tradeoff-built-in-or-custom-kind"
kind: "tradeoff"
version: "1.0.0"
name: "BuiltInOrCustomKind"
claim: "A built-in kind needs no upkeep, while a custom kind can require fields and choose its own core."
description: "A built-in kind needs no upkeep, while a custom kind can require fields and choose its own core."
domain: "authoring"
content_hash: "sha256:98bc71515e01a3241123f4ac0c4e90e4e258dad30bc653a75fade198d53bd578"
tokens:
  summary: 29
  core: 72
  full: 140
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "authoring/tradeoff-built-in-or-custom-kind.prime"
atomc_format: 1
