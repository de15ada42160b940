atom: "@shed/oil"
relations:
  - {type: "blocks", target: "@shed/can"}
  - {type: "requires", target: "@shed/can"}
incoming: []
