format_version: 1
run_id: "20261226_084133"
created_at: "2026-12-26T08:41:33Z"
skill_name: ledger
mode: databricks
answers: replay
metrics:
  pass_rate: 1.0
  total_tests: 3
  passed_tests: 3
  failed_tests: 0
  syntax_valid: 1.0
  pattern_adherence: 1.0
  no_hallucinated_apis: 1.0
  execution_success: 1.0
  routing_accuracy: 1.0
  python_syntax: 1.0
  sql_syntax: 1.0
  expected_facts: 1.0
gates:
  syntax_valid: true
  pattern_adherence: true
  no_hallucinated_apis: true
  execution_success: true
  routing_accuracy: true
  expected_facts: true
test_results:
  - id: every-key
    passed: true
    execution_mode: databricks
    code_blocks: 1
    scores:
      syntax_valid: 1.0
      python_syntax: 1.0
      pattern_adherence: 1.0
      no_hallucinated_apis: 1.0
      expected_facts: 1.0
      execution_success: 1.0
  - id: grp_20261226_3261fd46
    passed: true
    execution_mode: databricks
    code_blocks: 1
    scores:
      syntax_valid: 1.0
      sql_syntax: 1.0
      pattern_adherence: 1.0
      no_hallucinated_apis: 1.0
      execution_success: 1.0
  - id: grp_20261226_b3b9456d
    passed: true
    execution_mode: databricks
    code_blocks: 1
    scores:
      syntax_valid: 1.0
      sql_syntax: 1.0
      no_hallucinated_apis: 1.0
      expected_facts: 1.0
      execution_success: 1.0
routing_results:
  - id: due
    passed: true
    execution_mode: local
    code_blocks: 0
    scores:
      routing_accuracy: 1.0
