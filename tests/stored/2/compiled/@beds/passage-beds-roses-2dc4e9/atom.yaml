id: "@beds/passage-beds-roses-2dc4e9"
kind: "passage"
version: "1.0.0"
name: "Name about d9ca81e8"
claim: "Summary about d9ca81e8."
domain: "beds"
content_hash: "sha256:6bb2440b2906fe76741ed365fc04a2d8de2515566e3e4422ee6a3f31316cec4f"
tokens:
  summary: 20
  core: 72
  full: 94
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
passage: {source: "docs/beds.md", headings: "Beds > Roses", start: 105, end: 158}
file: "@beds/beds/passage-beds-roses-2dc4e9.prime"
atomc_format: 1
