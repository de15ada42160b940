atom: "@atomc/taxonomy-choosing-a-verb"
relations:
  - {type: "related", target: "@atomc/anti-pattern-requiring-everything"}
incoming: []
