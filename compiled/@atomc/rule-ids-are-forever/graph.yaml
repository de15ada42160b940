atom: "@atomc/rule-ids-are-forever"
relations:
  - {type: "related", target: "@atomc/constraint-id-shape"}
  - {type: "related", target: "@atomc/method-retire-an-atom"}
incoming:
  - {type: "related", source: "@atomc/method-split-an-atom"}
  - {type: "related", source: "@atomc/term-slug"}
