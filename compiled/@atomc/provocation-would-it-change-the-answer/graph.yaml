atom: "@atomc/provocation-would-it-change-the-answer"
relations: []
incoming:
  - {type: "related", source: "@atomc/principle-record-what-cannot-be-guessed"}
