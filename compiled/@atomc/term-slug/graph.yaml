atom: "@atomc/term-slug"
relations:
  - {type: "related", target: "@atomc/rule-ids-are-forever"}
incoming: []
