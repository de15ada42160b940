atom: "@atomc/voice-plain-and-direct"
relations: []
incoming:
  - {type: "related", source: "@atomc/principle-write-for-a-reader-without-context"}
