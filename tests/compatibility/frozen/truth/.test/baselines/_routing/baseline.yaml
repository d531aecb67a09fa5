format_version: 1
run_id: "20261226_084133"
created_at: "2026-12-26T08:41:33Z"
skill_name: _routing
mode: local
answers: replay
metrics:
  pass_rate: 1.0
  total_tests: 2
  passed_tests: 2
  failed_tests: 0
  routing_accuracy: 1.0
  routing_precision: 1.0
  routing_recall: 1.0
gates:
  routing_accuracy: true
test_results:
  - id: due
    passed: true
    execution_mode: local
    code_blocks: 0
    scores:
      routing_accuracy: 1.0
      routing_precision: 1.0
      routing_recall: 1.0
  - id: rain
    passed: true
    execution_mode: local
    code_blocks: 0
    scores:
      routing_accuracy: 1.0
routing_results: []
