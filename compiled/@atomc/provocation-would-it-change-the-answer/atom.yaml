id: "@atomc/provocation-would-it-change-the-answer"
kind: "provocation"
version: "1.0.0"
name: "WouldItChangeTheAnswer"
claim: "What would an agent do differently after reading this atom?"
domain: "authoring"
content_hash: "sha256:31675377355950791470614d3da4a083930ebf74f2989ee2fd5b40b84d0e5f21"
tokens:
  summary: 19
  core: 55
  full: 108
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "authoring/provocation-would-it-change-the-answer.prime"
atomc_format: 1
