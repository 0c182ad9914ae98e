name: puppet-impact
description: Say which nodes a change to a Puppet control repo will change, how, and whether any of it is wrong.

inputs:
  facts:
    description: A folder or file of facts. By default those of the settings, or else stand-in nodes.
    default: ''
  base:
    description: >-
      What to compare with. By default the target of the pull request or the merge queue, or on the default branch
      the commit before the push.
    default: ''
  fail-on:
    description: Fail at this verdict or a worse one (LIMITED, WARNING or DANGER). By default only errors fail.
    default: ''
  working-directory:
    description: The folder of the control repo.
    default: .
  args:
    description: More flags for `puppet-impact check`, separated by spaces or line ends.
    default: ''
  build:
    description: Set this to false to use the puppet-impact on the PATH rather than build one.
    default: 'true'

outputs:
  level:
    description: SAFE, LIMITED, WARNING or DANGER. It is empty if the check could not run.
    value: ${{ steps.check.outputs.level }}
  reports:
    description: The folder with report.html, report.md, report.sarif and report.json.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - if: inputs.build == 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - if: inputs.build == 'true'
      shell: bash
      run: |
        CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/puppet-impact-bin/" ./cmd/puppet-impact
        echo "$RUNNER_TEMP/puppet-impact-bin" >> "$GITHUB_PATH"

    # Inputs reach the script as variables, so that a branch's name is never read as shell.
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FACTS: ${{ inputs.facts }}
        BASE: >-
          ${{ inputs.base || github.event.merge_group.base_sha ||
          github.event_name == 'push' && github.ref_name == github.event.repository.default_branch && github.event.before || '' }}
        FAIL_ON: ${{ inputs.fail-on }}
        ARGS: ${{ inputs.args }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/puppet-impact.XXXXXX")
        status=0
        set -f
        puppet-impact check ${FACTS:+--facts "$FACTS"} ${BASE:+--base "$BASE"} ${FAIL_ON:+--fail-on "$FAIL_ON"} $ARGS \
          --report github=- --report "html=$reports/report.html" --report "markdown=$reports/report.md" \
          --report "sarif=$reports/report.sarif" --report "json=$reports/report.json" || status=$?
        if [ -f "$reports/report.json" ]; then
          echo "reports=$reports" >> "$GITHUB_OUTPUT"
          sed -n 's/^  "level": "\(.*\)",$/level=\1/p' "$reports/report.json" >> "$GITHUB_OUTPUT"
        fi
        exit "$status"
