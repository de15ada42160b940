atom: "@atomc/value-core-ceiling"
relations:
  - {type: "related", target: "@atomc/pattern-important-part-first"}
incoming:
  - {type: "related", source: "@atomc/pattern-important-part-first"}
  - {type: "related", source: "@atomc/term-projection"}
