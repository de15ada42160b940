id: "@atomc/principle-record-what-cannot-be-guessed"
kind: "principle"
version: "1.0.0"
name: "RecordWhatCannotBeGuessed"
claim: "Record what a capable newcomer would get wrong, and leave out what they would do anyway."
domain: "authoring"
content_hash: "sha256:807af0665aa081185c86e503b889ff975c9065551f084004ff8f6cdd86585ba7"
tokens:
  summary: 27
  core: 78
  full: 162
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "related", target: "@atomc/provocation-would-it-change-the-answer"}
  - {type: "related", target: "@atomc/scope-what-belongs-in-atoms"}
file: "authoring/principle-record-what-cannot-be-guessed.prime"
atomc_format: 1
