atom: "@atomc/taxonomy-choosing-a-kind"
relations:
  - {type: "related", target: "@atomc/tradeoff-built-in-or-custom-kind"}
incoming:
  - {type: "includes", source: "@atomc/collection-first-atom"}
  - {type: "related", source: "@atomc/method-write-an-atom"}
