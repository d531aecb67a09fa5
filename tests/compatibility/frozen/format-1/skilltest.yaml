platforms: [claude-code]
models: [claude-sonnet-4-5]
mocks:
  - {match: {contains: visitors, input: {command: {pattern: list$}}}, stub: Ada}
