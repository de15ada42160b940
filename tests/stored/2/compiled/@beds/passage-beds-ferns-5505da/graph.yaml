atom: "@beds/passage-beds-ferns-5505da"
relations: []
incoming:
  - {type: "includes", source: "@beds/section-beds"}
