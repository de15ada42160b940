atom: "@atomc/anti-pattern-requiring-everything"
relations: []
incoming:
  - {type: "related", source: "@atomc/taxonomy-choosing-a-verb"}
