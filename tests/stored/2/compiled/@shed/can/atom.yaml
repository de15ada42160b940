id: "@shed/can"
kind: "term"
version: "1.0.0"
name: "Can"
claim: "A tin with a long spout."
content_hash: "sha256:47589cc40ce6e39930b76b9f34d1a63c08891d702e39857daf219103f968c9ed"
tokens:
  summary: 12
  core: 12
  full: 29
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "shed.prime"
atomc_format: 1
