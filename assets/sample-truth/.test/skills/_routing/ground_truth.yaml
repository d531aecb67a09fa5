test_cases:
  - id: merge
    inputs:
      prompt: Merge these changed rows into my table
    expectations:
      expected_skills: [delta-tables]
  - id: undo
    inputs:
      prompt: Roll back last night's bad write
    expectations:
      expected_skills: [table-history]
  - id: neither
    inputs:
      prompt: Book a room for Friday
    expectations:
      expected_skills: []
