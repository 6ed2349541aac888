# A jsonl agent that starts in a millisecond. WAIT_SECONDS makes a worker wait, as real ones do.
read -r start
case $start in
  *'"role":"worker"'*)
    task=${start#*\"task\":\"}
    task=${task%%\"*}
    [ -z "$WAIT_SECONDS" ] || sleep "$WAIT_SECONDS"
    echo "export function $task(n) { return n; }" >"src/$task.js"
    ;;
esac
echo '{"type":"usage","inputTokens":1000,"outputTokens":100}'
echo '{"type":"result","value":{"status":"DONE","summary":"Added the module.","findings":[]}}'
