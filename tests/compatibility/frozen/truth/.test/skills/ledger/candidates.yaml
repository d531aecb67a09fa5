# Answers that wait for `skill-evals truth SKILL review`.
format_version: 1
candidates:
  - id: grp_20261226_556611bf
    skill_name: ledger
    status: approved
    prompt: The largest?
    response: |
      ```sql
      SELECT max(due) FROM ledger
      ```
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
    code_blocks_found: 1
    code_blocks_passed: 0
    execution_details:
      - language: sql
        line: 2
        success: null
        output: ''
        error: local mode runs no code
        execution_time_ms: 0.0
        execution_mode: local
    metadata:
      source: given
    skill_version: "1.0.0"
    created_at: "2026-12-26T08:41:33Z"
    reviewer: bo
    reviewed_at: "2026-12-26T08:41:33Z"
    review_notes: Right.
    expectations:
      expected_facts:
        - max
  - id: grp_20261226_b1f2719f
    skill_name: ledger
    status: rejected
    prompt: The smallest?
    response: |
      ```sql
      SELECT 1
      ```
    code_blocks_found: 1
    code_blocks_passed: 0
    execution_details:
      - language: sql
        line: 2
        success: null
        output: ''
        error: local mode runs no code
        execution_time_ms: 0.0
        execution_mode: local
    metadata:
      source: given
    skill_version: "1.0.0"
    created_at: "2026-12-26T08:41:33Z"
    reviewer: bo
    reviewed_at: "2026-12-26T08:41:33Z"
    review_notes: Wrong.
  - id: grp_20261226_1311f613
    skill_name: ledger
    status: pending
    prompt: The mean?
    response: |
      ```sql
      SELECT 'due FROM ledger
      ```
    code_blocks_found: 1
    code_blocks_passed: 0
    execution_details:
      - language: sql
        line: 2
        success: null
        output: ''
        error: local mode runs no code
        execution_time_ms: 0.0
        execution_mode: local
    diagnosis:
      error: 'sql_syntax: line 2: a quote is never closed'
      code_block: SELECT 'due FROM ledger
      suggested_action: Put the right syntax in the skill's example.
      relevant_sections:
        - file: skills/ledger/SKILL.md
          section: Totals
          excerpt: Use `sum(due)` in a SELECT, and close each quote.
          line: 8
    metadata:
      source: given
    skill_version: "1.0.0"
    created_at: "2026-12-26T08:41:33Z"
