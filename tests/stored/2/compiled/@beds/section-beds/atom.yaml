id: "@beds/section-beds"
kind: "section"
version: "1.0.0"
name: "Beds"
claim: "Summary about 343c0014."
domain: "beds"
content_hash: "sha256:7a8f33a0001213951dfb1555877e9eedbd6ac4ea81edd7a5ec80508affc3bd65"
tokens:
  summary: 12
  core: 67
  full: 105
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "includes", target: "@beds/passage-beds-ferns-5505da"}
  - {type: "includes", target: "@beds/passage-beds-roses-2dc4e9"}
includes:
  - "@beds/passage-beds-ferns-5505da"
  - "@beds/passage-beds-roses-2dc4e9"
lines: {"@beds/passage-beds-ferns-5505da": 1, "@beds/passage-beds-roses-2dc4e9": 7}
file: "@beds/beds/section-beds.prime"
atomc_format: 1
