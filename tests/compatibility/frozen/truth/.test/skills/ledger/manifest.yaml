# The scorers that run, and the least mean that each metric must reach.
format_version: 1
skill:
  name: ledger
  source_path: skills/ledger
scorers:
  enabled:
    - python_syntax
    - sql_syntax
    - pattern_adherence
    - no_hallucinated_apis
    - expected_facts_present
    - yaml_syntax
    - json_syntax
  llm_scorers:
    - Safety
    - guidelines_from_expectations
    - Guidelines
  default_guidelines:
    - The answer does all that the prompt asks.
    - It names the table.
  trace_expectations:
    tool_limits: {Bash: 5}
    required_tools: [Read]
    banned_tools: [WebFetch]
    expected_files: ["*.sql"]
    token_budget: {max_total: 9000, max_input: 8000, max_output: 1000}
forbidden_apis:
  - toPandas(
  - {pattern: 'SELECT\s+\*', reason: name the columns, language: sql}
sync_table: main.evals.truth
quality_gates:
  expected_facts: 0.75
  syntax_valid: 1.0
  pattern_adherence: 0.9
  no_hallucinated_apis: 1.0
  execution_success: 0.8
  routing_accuracy: 0.9
