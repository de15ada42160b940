id: "@atomc/rule-ids-are-forever"
kind: "rule"
version: "1.0.0"
name: "IdsAreForever"
claim: "Never rename, reuse or delete the id of a published atom; deprecate it and name its successor."
domain: "linking"
content_hash: "sha256:382166688e6816d9417e091bc32732323f3533b507a11f480e56fc249b301f76"
tokens:
  summary: 29
  core: 63
  full: 139
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/constraint-id-shape"}
  - {type: "related", target: "@atomc/method-retire-an-atom"}
file: "linking/rule-ids-are-forever.prime"
atomc_format: 1
