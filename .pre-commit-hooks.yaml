# pre-commit passes no deleted file, and a commit that only deletes can break any of these, so they
# always run. They are verbose since pre-commit shows nothing of a hook that only warns.
- id: skill-evals-lint
  name: skill-evals lint
  description: Check the skills that a commit touches against the rules of the profile.
  entry: skill-evals lint --hook
  language: python
  types: []
  require_serial: true
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: skill-evals-versions
  name: skill-evals versions
  description: Check that changed skills have a greater version and a changelog entry.
  entry: skill-evals versions --hook
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: skill-evals-route
  name: skill-evals route
  description: Run the trigger cases, and show which prompts the edits moved.
  entry: skill-evals route --hook
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
