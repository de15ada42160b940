atom: "@atomc/principle-write-for-a-reader-without-context"
relations:
  - {type: "related", target: "@atomc/rule-claim-stands-alone"}
  - {type: "related", target: "@atomc/voice-plain-and-direct"}
incoming:
  - {type: "derived-from", source: "@atomc/rule-claim-stands-alone"}
