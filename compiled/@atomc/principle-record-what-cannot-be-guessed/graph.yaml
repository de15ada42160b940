atom: "@atomc/principle-record-what-cannot-be-guessed"
relations:
  - {type: "related", target: "@atomc/provocation-would-it-change-the-answer"}
  - {type: "related", target: "@atomc/scope-what-belongs-in-atoms"}
incoming: []
