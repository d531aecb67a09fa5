format_version: 1
skill:
  name: delta-tables
  source_path: skills/delta-tables
scorers:
  enabled:
    - python_syntax
    - sql_syntax
    - pattern_adherence
    - no_hallucinated_apis
    - expected_facts_present
  llm_scorers: # these run only with --judge
    - Safety
    - guidelines_from_expectations
  default_guidelines:
    - The answer does all that the prompt asks.
quality_gates:
  syntax_valid: 1.0
  pattern_adherence: 0.9
  no_hallucinated_apis: 1.0
  execution_success: 0.8
  routing_accuracy: 0.9
