name: Recuse
description: Review a change, or audit merges for lost edits. The step fails unless Recuse approves.
branding: {icon: git-merge, color: blue}

inputs:
  command:
    description: "`review` or `audit`."
    default: review
  target:
    description: A commit or a range. The default is the pull request, or else what was pushed.
    default: ""
  model:
    description: "One `[ROLE=]SPEC` on each line. `none` runs only the tools."
    default: ""
  post:
    description: "`true` leaves a review on the pull request. It needs `pull-requests: write`."
    default: "false"
  format:
    description: text, markdown, json, sarif, rdjson or gitlab.
    default: text
  output:
    description: A file for the report, in place of the log.
    default: ""
  github-token:
    description: Reads the pull request, and posts on it.
    default: ${{ github.token }}

outputs:
  status:
    description: 0 approved or nothing to check, 1 blocked, 2 bad input, 3 incomplete.
    value: ${{ steps.recuse.outputs.status }}

# No expression appears in a script: whatever a user or an event says reaches the shell as a variable.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install Recuse
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        MODEL: ${{ inputs.model }}
      run: |
        # The vendors' libraries are large, so they are installed only if an input or a variable names a model.
        extras=
        for spec in $MODEL ${!RECUSE_MODEL@} ${!RECUSE_CONFIG@}; do
          if [[ ${spec#*=} != none ]]; then extras="[models]"; fi
        done
        # -I keeps Python from importing the code under review, which is in the working directory.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/recuse"
        bin="$RUNNER_TEMP/recuse/bin"
        if [[ $RUNNER_OS == Windows ]]; then bin="$RUNNER_TEMP/recuse/Scripts"; fi
        "$bin/python" -I -m pip install --quiet -c "$GITHUB_ACTION_PATH/requirements.txt" "$GITHUB_ACTION_PATH$extras"
        echo "bin=$bin" >> "$GITHUB_OUTPUT"

    - name: Run Recuse
      id: recuse
      shell: bash
      env:
        BIN: ${{ steps.install.outputs.bin }}
        COMMAND: ${{ inputs.command }}
        TARGET: ${{ inputs.target }}
        MODEL: ${{ inputs.model }}
        POST: ${{ inputs.post }}
        FORMAT: ${{ inputs.format }}
        OUTPUT: ${{ inputs.output }}
        GH_TOKEN: ${{ inputs.github-token }}
        PULL: ${{ github.event.pull_request.html_url }}
        BEFORE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        AFTER: ${{ github.event.pull_request.head.sha || github.sha }}
        TRUNK: ${{ github.event.repository.default_branch }}
      run: |
        if [[ $COMMAND != review && $COMMAND != audit ]]; then
          echo "::error::The command must be review or audit."
          exit 2
        fi
        args=("$COMMAND" "--format=$FORMAT")
        while read -r spec; do
          if [[ $spec ]]; then args+=("--model=$spec"); fi
        done <<< "$MODEL"

        if [[ $TARGET ]]; then
          change=(-- "$TARGET")
        elif [[ $COMMAND == review && $PULL ]]; then
          change=("--pr=$PULL")
        elif [[ $BEFORE =~ [^0] ]]; then
          change=("$BEFORE..$AFTER")
        elif [[ $COMMAND == review ]]; then  # a new branch, or an event without commits
          change=("origin/$TRUNK...$AFTER")
        else
          change=("origin/$TRUNK..$AFTER")
        fi
        if [[ $POST == true && $PULL ]]; then args+=(--post); fi

        # The report quotes code, which must not pass for a workflow command.
        pause=$("$BIN/python" -I -c "import secrets; print(secrets.token_hex())")
        echo "::stop-commands::$pause"
        status=0
        report="$RUNNER_TEMP/recuse-report"
        { "$BIN/recuse" "${args[@]}" "${change[@]}" > "$report"; } 2>&1 || status=$?
        if [[ $OUTPUT ]]; then rm -f -- "$OUTPUT"; mv -- "$report" "$OUTPUT"; else cat "$report"; fi
        echo "::$pause::"
        echo "status=$status" >> "$GITHUB_OUTPUT"
        exit "$status"
