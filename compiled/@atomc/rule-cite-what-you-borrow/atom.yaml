id: "@atomc/rule-cite-what-you-borrow"
kind: "rule"
version: "1.0.0"
name: "CiteWhatYouBorrow"
claim: "Name the source of a borrowed fact in `source`, and credit borrowed wording in a `// Source:` comment."
domain: "authoring"
content_hash: "sha256:b65ae573b274b86ab0deeff36c7b21d35b38f0267ee649146b55acc86b7a759a"
tokens:
  summary: 30
  core: 61
  full: 120
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/source-semantic-versioning"}
file: "authoring/rule-cite-what-you-borrow.prime"
atomc_format: 1
