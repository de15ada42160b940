format: 1
budget: 300
tests:
  - task: oil a hinge
    expect: oil
    never: wax
  - task: bake a loaf
    nothing: true
