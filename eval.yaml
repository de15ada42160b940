# What `atomc eval` asks of atoms/. The tests are model-labelled.
format: 1
budget: 600
tests:
  - task: I want to rename the id of an atom that is already published
    expect: rule-ids-are-forever
    level: full
    never: template-rule
  - task: This atom makes three different claims; help me break it up
    expect: method-split-an-atom
  - task: The summary was cut with an ellipsis because my claim is too long
    expect: rule-claim-fits-the-summary
    budget: 250
  - task: Deprecate an atom and point to its replacement
    expect: [method-retire-an-atom, type-lifecycle]
    level: summary
  - task: I copied some wording from a style guide. How do I give credit for the licence?
    expect: rule-cite-what-you-borrow
  - task: I get a syntax error from an unquoted sentence with a comma in it
    expect: rule-quote-your-prose
    never: source-semantic-versioning
  - task: Should this link be related, requires or conflicts?
    expect: taxonomy-choosing-a-verb
  - task: Tune the Postgres autovacuum settings for a large table
    nothing: true
