atom: "@atomc/fact-comments-are-not-content"
relations:
  - {type: "related", target: "@atomc/rule-cite-what-you-borrow"}
incoming:
  - {type: "related", source: "@atomc/rule-quote-your-prose"}
