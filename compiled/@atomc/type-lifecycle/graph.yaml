atom: "@atomc/type-lifecycle"
relations: []
incoming:
  - {type: "requires", source: "@atomc/method-retire-an-atom"}
