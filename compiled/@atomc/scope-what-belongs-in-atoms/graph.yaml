atom: "@atomc/scope-what-belongs-in-atoms"
relations: []
incoming:
  - {type: "related", source: "@atomc/principle-record-what-cannot-be-guessed"}
