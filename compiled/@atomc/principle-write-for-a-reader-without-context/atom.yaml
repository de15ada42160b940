id: "@atomc/principle-write-for-a-reader-without-context"
kind: "principle"
version: "1.0.0"
name: "WriteForAReaderWithoutContext"
claim: "Write each atom for a reader who has seen nothing else: no document, no neighbour and no conversation."
domain: "authoring"
content_hash: "sha256:cea146718005388447b7fa9890e49c6a80b28f2bda7dcf9a55135101138454e6"
tokens:
  summary: 30
  core: 94
  full: 174
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/rule-claim-stands-alone"}
  - {type: "related", target: "@atomc/voice-plain-and-direct"}
file: "authoring/principle-write-for-a-reader-without-context.prime"
atomc_format: 1
