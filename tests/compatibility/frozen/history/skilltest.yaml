platforms: [claude-code]
models: [claude-sonnet-4-5]
allow: [web, agents, web]
judge: {vendor: anthropic}
judge_model: small
max_turns: 1
jobs: 1
mocks:
  - {name: guests, match: {contains: guests list}, stub: Zoë}
  - {name: watcher, match: {tool: bash}}
  - {match: {tool: Bash, pattern: "rm\\s+-rf"}, deny: Not here.}
