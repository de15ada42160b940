id: "@atomc/term-atom"
kind: "term"
version: "1.0.0"
name: "Atom"
claim: "One unit of knowledge with a kind, an id and a single claim, small enough to load on its own."
tags: ["vocabulary"]
domain: "authoring"
content_hash: "sha256:49af1fa719988f4ada1ed6cb90314e8b1f147cc84a64dae88093cf22da1999ff"
tokens:
  summary: 31
  core: 48
  full: 124
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/rule-one-claim-per-atom"}
  - {type: "related", target: "@atomc/term-projection"}
file: "authoring/term-atom.prime"
atomc_format: 1
