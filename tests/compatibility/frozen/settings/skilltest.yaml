$schema: test-settings.schema.json
format_version: 1
platforms: [claude-code, opencode/scripted/m]
models: [sonnet]
command: [my-agent, --quiet]
allow: [shell, web, agents]
env: [DATABASE_URL]
judge_agent: codex
judge_model: haiku
judge:
  kind: api
  vendor: openai
  api_key_env: JUDGE_KEY
  base_url: http://localhost:8000/v1
  timeout_secs: 20
  strict_json: false
  curl_bin: curl
max_turns: 3
max_agent_turns: 11
timeout_secs: 45
max_cost_usd: 2.5
max_tokens: 9000
jobs: 1
spy: true
mocks:
  - {name: push, match: {contains: git push}, stub: Everything up-to-date}
provider:
  kind: oneharness
  command: [my-provider]
  judge_harness: gemini
  timeout_secs: 30
  bin: oneharness
  history: true
  history_dir: runs
  judge: {}
  simulated_user: {}
