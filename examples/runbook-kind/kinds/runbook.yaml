format: 1
name: runbook
description: What to do when an alert fires.
claim: [symptom]
core: [urgency, first-steps, owner]
required: [symptom, owner]
fields:
  urgency: {one-of: [page, ticket]}
  first-steps: list
layout:
  first-steps: steps
