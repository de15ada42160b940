id: "@beds/passage-beds-ferns-5505da"
kind: "passage"
version: "1.0.0"
name: "Name about a9d141ce"
claim: "Summary about a9d141ce."
domain: "beds"
content_hash: "sha256:87e6610facc22e94dd0c37995f37ffdb3e4e92fd9e1a17ba76a8a424dc6084e8"
tokens:
  summary: 18
  core: 83
  full: 99
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
passage: {source: "docs/beds.md", headings: "Beds > Ferns", start: 98, end: 159}
file: "@beds/beds/passage-beds-ferns-5505da.prime"
atomc_format: 1
