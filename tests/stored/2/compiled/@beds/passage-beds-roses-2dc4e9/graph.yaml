atom: "@beds/passage-beds-roses-2dc4e9"
relations: []
incoming:
  - {type: "includes", source: "@beds/section-beds"}
