id: "@shed/oil"
kind: "chore"
version: "1.0.0"
name: "Oil"
claim: "Oil the hinges."
tags: ["gates"]
content_hash: "sha256:549316262bf6fc5aeb01b956e5c26cc481c97d7c1df0f3377db9440d72cf9a6f"
tokens:
  summary: 16
  core: 25
  full: 61
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "blocks", target: "@shed/can"}
  - {type: "requires", target: "@shed/can"}
globs:
  - "*.gate"
file: "shed.prime"
atomc_format: 1
