name: skill-evals
description: Check Agent Skills, annotate the pull request, and write the job summary.
branding:
  icon: check-circle
  color: green
inputs:
  path:
    description: The folder to check. By default, the config's paths or the whole repository.
    default: ""
  profile:
    description: basic, contract or strict. By default, as the config says.
    default: ""
  base:
    description: The branch, tag or commit to compare with. By default, the pull request's target.
    default: ""
  agents:
    description: The agents to judge for, with commas between them.
    default: ""
runs:
  using: composite
  steps:
    - name: Install skill-evals
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/skill-evals"
        "$RUNNER_TEMP/skill-evals/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the skills
      shell: bash
      # Inputs pass through variables, so none is ever read as shell code.
      env:
        CHECK_PATH: ${{ inputs.path }}
        PROFILE: ${{ inputs.profile }}
        BASE: ${{ inputs.base }}
        AGENTS: ${{ inputs.agents }}
      run: |
        "$RUNNER_TEMP/skill-evals/bin/skill-evals" check \
          --format github --summary "$GITHUB_STEP_SUMMARY" \
          ${PROFILE:+"--profile=$PROFILE"} ${BASE:+"--base=$BASE"} ${AGENTS:+"--agent=$AGENTS"} \
          -- ${CHECK_PATH:+"$CHECK_PATH"}
