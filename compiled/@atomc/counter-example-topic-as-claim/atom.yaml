id: "@atomc/counter-example-topic-as-claim"
kind: "counter-example"
version: "1.0.0"
name: "TopicAsClaim"
claim: "A claim that names a topic and says nothing about it."
description: "A claim that names a topic and says nothing about it."
domain: "authoring"
content_hash: "sha256:6de962b90ef17a1fc4d4e9265b7bc36ebd83d2ab84effbdaa80e29a3ae59073b"
tokens:
  summary: 25
  core: 78
  full: 134
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/fact-summary-is-read-alone"}
file: "authoring/counter-example-topic-as-claim.prime"
atomc_format: 1
