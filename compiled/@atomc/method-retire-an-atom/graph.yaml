atom: "@atomc/method-retire-an-atom"
relations:
  - {type: "requires", target: "@atomc/type-lifecycle"}
incoming:
  - {type: "related", source: "@atomc/rule-ids-are-forever"}
