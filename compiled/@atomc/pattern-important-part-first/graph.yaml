atom: "@atomc/pattern-important-part-first"
relations:
  - {type: "related", target: "@atomc/value-core-ceiling"}
incoming:
  - {type: "related", source: "@atomc/value-core-ceiling"}
