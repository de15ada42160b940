atom: "@atomc/constraint-id-shape"
relations: []
incoming:
  - {type: "related", source: "@atomc/rule-ids-are-forever"}
