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
      id: install
      shell: bash
      # On Windows, `python3` may be missing, or a stub that only points to the Store.
      # `-I` keeps a folder named `venv` in the checkout from standing in for the module.
      run: |
        python=
        for name in python3 python; do
          if [ "$("$name" -I -c 'import sys; sys.stdout.write(str(sys.version_info >= (3, 10)))' 2>/dev/null)" = True ]; then
            python=$name
            break
          fi
        done
        if [ -z "$python" ]; then
          echo "::error::skill-evals needs Python 3.10 or newer, as python3 or python. Run actions/setup-python first."
          exit 2
        fi
        venv="$RUNNER_TEMP/skill-evals"
        "$python" -I -m venv "$venv"
        scripts="$venv/bin"
        if [ -d "$venv/Scripts" ]; then
          scripts="$venv/Scripts"
        fi
        "$scripts/pip" install --quiet "$GITHUB_ACTION_PATH"
        printf 'scripts=%s\n' "$scripts" >> "$GITHUB_OUTPUT"
    - name: Check the skills
      shell: bash
      # Inputs pass through variables, so none is ever read as shell code.
      env:
        SCRIPTS: ${{ steps.install.outputs.scripts }}
        CHECK_PATH: ${{ inputs.path }}
        PROFILE: ${{ inputs.profile }}
        BASE: ${{ inputs.base }}
        AGENTS: ${{ inputs.agents }}
      run: |
        "$SCRIPTS/skill-evals" check \
          --format github --summary "$GITHUB_STEP_SUMMARY" \
          ${PROFILE:+"--profile=$PROFILE"} ${BASE:+"--base=$BASE"} ${AGENTS:+"--agent=$AGENTS"} \
          -- ${CHECK_PATH:+"$CHECK_PATH"}
