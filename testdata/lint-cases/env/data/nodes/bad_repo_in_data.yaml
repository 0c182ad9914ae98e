apt::sources:
  influxdata: { location: 'https://repos.example.com/debian', release: stable }
