format: 1
name: chore
claim: [job]
core: [season]
required: [job]
fields:
  season: {one-of: [spring, autumn]}
