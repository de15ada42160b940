id: "@atomc/anti-pattern-kitchen-sink"
kind: "anti-pattern"
version: "1.0.0"
name: "KitchenSink"
claim: "Putting everything about a subject into one atom."
description: "Putting everything about a subject into one atom."
domain: "authoring"
content_hash: "sha256:4ce41af9c0b38875b43ffbb0203ddcafe69db776d8d9f38579b721be45951e2b"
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
