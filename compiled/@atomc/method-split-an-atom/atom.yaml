id: "@atomc/method-split-an-atom"
kind: "method"
version: "1.0.0"
name: "SplitAnAtom"
claim: "Break an atom that makes several claims into atoms that make one each."
description: "Break an atom that makes several claims into atoms that make one each."
domain: "authoring"
content_hash: "sha256:d89612bf59a6862068f604e507d6d35a9682edf338a728d53af887d2bb777472"
tokens:
  summary: 20
  core: 110
  full: 159
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/metric-full-size"}
  - {type: "related", target: "@atomc/rule-ids-are-forever"}
file: "authoring/method-split-an-atom.prime"
atomc_format: 1
