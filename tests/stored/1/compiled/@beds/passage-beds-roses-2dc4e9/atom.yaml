id: "@beds/passage-beds-roses-2dc4e9"
kind: "passage"
version: "1.0.0"
name: "Name about d9ca81e8"
claim: "Summary about d9ca81e8."
domain: "beds"
content_hash: "sha256:31705c2b75a4c165b3bd84d6dc84b8d02d5ca8153a228f47fe95defcc11071ee"
tokens:
  summary: 20
  core: 72
  full: 132
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "@beds/beds/passage-beds-roses-2dc4e9.prime"
atomc_format: 1
