atom: "@shed/can"
relations: []
incoming:
  - {type: "blocks", source: "@shed/oil"}
  - {type: "requires", source: "@shed/oil"}
