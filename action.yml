name: puppet-impact
description: Say which nodes a change to a Puppet control repo will change, how, and whether any of it is wrong.

inputs:
  facts:
    description: A folder or file of facts. By default those of the settings, or else stand-in nodes.
    default: ''
  base:
    description: >-
      What to compare with. By default the target of the pull request or the merge queue, or for a push to the
      default branch the commit before it.
    default: ''
  fail-on:
    description: As --fail-on, such as WARNING or destroy,uncertain. By default only errors fail.
    default: ''
  working-directory:
    description: The folder of the control repo.
    default: .
  args:
    description: More flags for `puppet-impact check`, separated by spaces or line ends.
    default: ''
  comment:
    description: >-
      Set this to true to post the report on the pull request, and to keep that one comment up to date. It needs
      the permission pull-requests: write.
    default: 'false'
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
    # The program is built once for each version of its source. hashFiles cannot see an action's own files.
    - if: inputs.build == 'true'
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find . -name .git -prune -o -name testdata -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | git hash-object --stdin)
        echo "key=puppet-impact-$RUNNER_OS-$RUNNER_ARCH-$digest" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/puppet-impact-bin" >> "$GITHUB_PATH"

    - if: inputs.build == 'true'
      id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/puppet-impact-bin
        key: ${{ steps.source.outputs.key }}

    - if: inputs.build == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - if: inputs.build == 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/puppet-impact-bin/" ./cmd/puppet-impact

    # actions/cache alone would save nothing after a check that fails.
    - if: inputs.build == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/puppet-impact-bin
        key: ${{ steps.source.outputs.key }}

    # Inputs reach the script as variables, so that a branch's name is never read as shell.
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FACTS: ${{ inputs.facts }}
        BASE: ${{ inputs.base }}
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

    # The token of a pull request from a fork or from Dependabot may not comment.
    - id: comment
      if: >-
        !cancelled() && inputs.comment == 'true' && steps.check.outputs.reports &&
        github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        REPORTS: ${{ steps.check.outputs.reports }}
      run: |
        issues=repos/$GITHUB_REPOSITORY/issues
        ours='.[] | select(.user.login == "github-actions[bot]" and (.body | contains("<!-- puppet-impact -->"))) | .id'
        id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
        if [ -n "$id" ]; then
          gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$REPORTS/report.md"
        else
          gh api --silent "$issues/$NUMBER/comments" --field "body=@$REPORTS/report.md"
        fi
