format_version: 1
test_cases:
  - id: due
    inputs: {prompt: what is due on the ledger}
    expectations: {expected_skills: [ledger]}
  - id: rain
    inputs: {prompt: will it rain}
    expectations: {expected_skills: []}
