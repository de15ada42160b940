atom: "@atomc/rule-quote-your-prose"
relations:
  - {type: "related", target: "@atomc/fact-comments-are-not-content"}
incoming: []
