id: "@beds/passage-beds-ferns-5505da"
kind: "passage"
version: "1.0.0"
name: "Name about a9d141ce"
claim: "Summary about a9d141ce."
domain: "beds"
content_hash: "sha256:47e4efd9fedc057581a0f59cc12c6440ef9c7de4e7f121705766cdbd137719c3"
tokens:
  summary: 18
  core: 83
  full: 138
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "@beds/beds/passage-beds-ferns-5505da.prime"
atomc_format: 1
