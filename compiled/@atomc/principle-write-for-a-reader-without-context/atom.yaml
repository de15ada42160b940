id: "@atomc/principle-write-for-a-reader-without-context"
kind: "principle"
version: "1.0.0"
name: "WriteForAReaderWithoutContext"
claim: "Write each atom for a reader who has seen nothing else: no document, no neighbour and no conversation."
domain: "authoring"
content_hash: "sha256:e6a7e8760d13032c823180352c0563a247eb2a980a277e08d68177289c331b13"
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
