atom: "@beds/section-beds"
relations:
  - {type: "includes", target: "@beds/passage-beds-ferns-5505da"}
  - {type: "includes", target: "@beds/passage-beds-roses-2dc4e9"}
incoming: []
