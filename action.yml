name: gaffer check
description: Run the project's own checks on a change, and see that it has not won its pass by changing them.
branding:
  icon: check-circle
  color: green

inputs:
  base:
    description: A branch, tag or commit to judge the change from. By default the event decides.
  checks:
    description: More commands, which must pass. One on each line.
  changes-tests:
    description: Tests that the change is meant to change. One file, folder or glob on each line.
  accept:
    description: Ids of findings that are only to warn. One on each line.
  strict:
    description: Fail on a warning too. Either true or false.
    default: "false"
  sarif:
    description: Where to write the findings as SARIF, from the working directory.
    default: gaffer.sarif
  working-directory:
    description: Where the repository is checked out.
    default: .

outputs:
  verdict:
    description: PASS, WARN or BLOCK. Empty where the change could not be judged.
    value: ${{ steps.check.outputs.verdict }}
  markdown:
    description: The path of a file with the summary, fit for a comment on the pull request.
    value: ${{ steps.check.outputs.markdown }}

# Inputs and the event's fields reach the scripts only as variables, so that none is ever read as shell code.
runs:
  using: composite
  steps:
    - id: base
      name: Fetch the base
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        BEFORE_PUSH: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        fail() { echo "::error title=gaffer check::$1"; exit 2; }
        commit_of() { git rev-parse --verify --quiet --end-of-options "$1^{commit}"; }
        # Read from the commit itself, since a shallow clone hides its parents.
        parents() { git cat-file commit HEAD | sed -n '/^$/,$d; s/^parent //p'; }
        is_shallow() { [ "$(git rev-parse --is-shallow-repository)" = true ]; }
        fetch() {
          git fetch --quiet --no-tags --no-recurse-submodules "$@" ||
            fail "The base could not be fetched. See that it exists, or give actions/checkout 'fetch-depth: 0'."
        }

        [ "$GITHUB_EVENT_NAME" != pull_request_target ] ||
          fail "gaffer runs the change's code, which pull_request_target would give your secrets. Use pull_request."
        head=$(commit_of HEAD) || fail "No repository is checked out here. Run actions/checkout first."

        if [ -n "$BASE" ]; then
          base=$BASE
        elif [ -n "$PULL_REQUEST_BASE" ]; then
          base=$PULL_REQUEST_BASE
          # GitHub's merge commit may be on a newer target than the event names.
          if [ "$head" = "$GITHUB_SHA" ] && [[ $GITHUB_REF == refs/pull/*/merge ]]; then base=$(parents | sed -n 1p); fi
        elif [ -n "$MERGE_GROUP_BASE" ]; then
          base=$MERGE_GROUP_BASE
        elif [ "$GITHUB_EVENT_NAME" != push ] || [ "$GITHUB_REF" != "refs/heads/$DEFAULT_BRANCH" ]; then
          # A branch is judged whole, or its next push would hide what blocked this one.
          base=$DEFAULT_BRANCH
        elif [[ $BEFORE_PUSH == *[!0]* ]]; then
          base=$BEFORE_PUSH
        else
          empty=$(git mktree </dev/null)
          base=$(git -c user.name=gaffer -c user.email=gaffer@localhost commit-tree --no-gpg-sign -m Empty "$empty")
        fi
        [[ -n $base && $base != [-+]* && $base != *[:[:space:]]* ]] ||
          fail "Set the input 'base' to a branch, a tag or a commit."

        # HEAD~1 has no meaning until the history is here.
        if [[ $base == *[~^]* ]] && is_shallow; then fetch --unshallow origin; fi
        if ! commit=$(commit_of "refs/remotes/origin/$base" || commit_of "$base"); then
          if is_shallow; then fetch --depth=1 origin "${base#origin/}"; else fetch origin "${base#origin/}"; fi
          commit=$(commit_of FETCH_HEAD)
        fi
        if is_shallow && [ "$commit" != "$head" ] && [[ $(parents) != *"$commit"* ]]; then fetch --unshallow origin; fi
        echo "commit=$commit" >>"$GITHUB_OUTPUT"

    - id: build
      name: Build gaffer
      shell: bash
      run: |
        if ! node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)'; then
          echo "::error title=gaffer check::gaffer needs Node 20 or later on PATH. Run actions/setup-node first."
          exit 2
        fi
        cd "$GITHUB_ACTION_PATH"
        npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
        node scripts/build.mjs

    - id: check
      name: Check the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GAFFER_BASE: ${{ steps.base.outputs.commit }}
        GAFFER_CHECKS: ${{ inputs.checks }}
        GAFFER_CHANGES_TESTS: ${{ inputs.changes-tests }}
        GAFFER_ACCEPT: ${{ inputs.accept }}
        GAFFER_STRICT: ${{ inputs.strict }}
        GAFFER_SARIF: ${{ inputs.sarif }}
      run: |
        markdown=$(mktemp -d "$RUNNER_TEMP/gaffer.XXXXXX")/summary.md
        args=("--base=$GAFFER_BASE" "--markdown=$markdown" "--sarif=$GAFFER_SARIF")
        each_line() {
          while IFS= read -r line; do
            if [[ $line == *[![:space:]]* ]]; then args+=("$1=$line"); fi
          done <<<"$2"
        }
        each_line --check "$GAFFER_CHECKS"
        each_line --changes-tests "$GAFFER_CHANGES_TESTS"
        each_line --accept "$GAFFER_ACCEPT"
        case $GAFFER_STRICT in
          true) args+=(--strict) ;;
          false) ;;
          *) echo "::error title=gaffer check::Set the input 'strict' to true or false."; exit 2 ;;
        esac

        # What a test printed must not be taken for a command to the runner.
        token=$(node -p 'crypto.randomUUID()')
        echo "::stop-commands::$token"
        code=0
        node "$GITHUB_ACTION_PATH/dist/gaffer.cjs" check "${args[@]}" || code=$?
        echo "::$token::"

        # These replace whatever the project's tests wrote to the two files.
        if [ -s "$markdown" ]; then
          cat "$markdown" >"$GITHUB_STEP_SUMMARY"
          verdict=$(node -p 'JSON.parse(fs.readFileSync(0, "utf8")).runs[0].properties.verdict' <"$GAFFER_SARIF")
          printf 'verdict=%s\nmarkdown=%s\n' "$verdict" "$markdown" >"$GITHUB_OUTPUT"
        else
          printf '## gaffer check: no verdict\n\nThe change could not be judged. The log says why.\n' >"$GITHUB_STEP_SUMMARY"
          : >"$GITHUB_OUTPUT"
        fi
        exit "$code"
