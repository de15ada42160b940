id: "@atomc/anti-pattern-kitchen-sink"
kind: "anti-pattern"
version: "1.0.0"
name: "KitchenSink"
claim: "Putting everything about a subject into one atom."
description: "Putting everything about a subject into one atom."
domain: "authoring"
content_hash: "sha256:448d6bd49755adbf212dde69841f69a810ac68f04e2e28a862d15a3de4ec5b9a"
tokens:
  summary: 17
  core: 74
  full: 147
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/method-split-an-atom"}
  - {type: "related", target: "@atomc/metric-full-size"}
file: "authoring/anti-pattern-kitchen-sink.prime"
atomc_format: 1
