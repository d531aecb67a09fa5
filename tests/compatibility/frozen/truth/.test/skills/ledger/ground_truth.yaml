format_version: 1
test_cases:
  - id: every-key
    inputs:
      prompt: Count the rows, s'il vous plaît
    outputs:
      expected_response_file: answer.md
    expectations:
      expected_facts: [spark.table]
      unexpected_facts: [pandas]
      expected_patterns:
        - count\(
        - {pattern: ledger, min_count: 1, max_count: 1, description: reads it once}
      guidelines: [It is brief.]
      trace_expectations:
        tool_limits: {Bash: 2}
    metadata:
      category: edge_case
      tags: [python]
  - id: grp_20261226_3261fd46
    fixtures:
      catalog: books
      schema: accounts
      volume: inbox
      files:
        - local_path: data/rates.csv
          volume_path: raw/rates.csv
      tables:
        - name: ledger
          ddl: CREATE TABLE ledger (due INT)
      cleanup_after: false
      warehouse_id: w1
    inputs:
      prompt: What is due?
    outputs:
      response: |
        ```sql
        SELECT sum(due) FROM ledger
        ```
      execution_success: null
    expectations:
      expected_patterns:
        - pattern: SELECT
          min_count: 1
          description: drawn from the approved answer
    metadata:
      category: happy_path
      source: given
      skill_version: "1.0.0"
      created_at: "2026-12-26T08:41:33Z"
      approved_by: ada
      approved_at: "2026-12-26T08:41:33Z"
  - id: grp_20261226_b3b9456d
    inputs:
      prompt: How many are there?
    outputs:
      response: |
        ```sql
        SELECT count(due) FROM ledger
        ```
      execution_success: true
    expectations:
      expected_facts:
        - count
    metadata:
      category: happy_path
      source: given
      execution_verified:
        mode: databricks
        verified_date: "2026-12-26"
      skill_version: "1.0.0"
      created_at: "2026-12-26T08:41:33Z"
      approved_by: auto
      approved_at: "2026-12-26T08:41:33Z"
