atom: "@atomc/tradeoff-built-in-or-custom-kind"
relations: []
incoming:
  - {type: "related", source: "@atomc/taxonomy-choosing-a-kind"}
