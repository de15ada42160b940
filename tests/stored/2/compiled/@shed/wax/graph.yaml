atom: "@shed/wax"
relations: []
incoming: []
