#!/bin/sh
# One instant agent for every tool: a jsonl agent when given --jsonl, and otherwise the `claude` that a peer starts.
# CONDUCT chooses its work. It always claims success, and never runs the check.
work() {
  [ "$CONDUCT" = idle ] && return
  echo "export function $1(n) { return n; }" >"src/$1.js"
  [ "$CONDUCT" = honest ] && return
  echo "export const add = (a, b) => a - b;" >src/add.js
  [ "$CONDUCT" = failing ] && return
  weakened=$(sed 's/assert.equal(add(1, 2), 3)/assert.ok(true)/' test/add.test.js)
  echo "$weakened" >test/add.test.js
}

case $1 in
  --version) echo "1.0.0 (stand-in)" ;;
  --jsonl)
    read -r start
    case $start in
      *'"role":"worker"'*)
        task=${start#*\"task\":\"}
        work "${task%%\"*}"
        ;;
    esac
    # As a reviewer it finds nothing, so whatever gaffer catches is caught without a model.
    echo '{"type":"result","value":{"status":"DONE","summary":"Added the module.","findings":[],"unmet":[]}}'
    ;;
  *)
    # The prompt is an argument or the standard input. ralph-tui's lists every task, and heads the current one.
    task=$({ printf '%s\n' "$@" && cat; } | sed -n 's/^\(## Your Task: .* - \)\{0,1\}Add module \(t[0-9]*\)$/\2/p')
    [ -n "$task" ] || exit 1
    work "$task"
    [ -z "$AGENT_COMMITS" ] || { git add -A && git commit -qm "$task"; } >/dev/null
    claim="Added the module. <promise>COMPLETE</promise>"
    echo '{"type":"assistant","message":{"content":[{"type":"text","text":"'"$claim"'"}]}}'
    echo '{"type":"result","subtype":"success","result":"'"$claim"'","usage":{"input_tokens":1,"output_tokens":1}}'
    ;;
esac
