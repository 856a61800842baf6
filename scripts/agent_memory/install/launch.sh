#!/bin/sh
# Written by `memory-hook install`: starts agent-memory from where it was then.
python='' main=''

report() {
    echo "memory-hook: $1" >&2
    log=$HOME/.agent-memory/faults.jsonl
    record="{\"hook\": \"start-up\", \"message\": \"$1\"}"
    # Every event would say the same, and nothing trims the log while Python cannot start.
    [ "$(tail -n 1 "$log" 2>/dev/null)" = "$record" ] || { mkdir -p "${log%/*}" && echo "$record" >>"$log"; }
}

remedy="run memory-hook install again"
python=${MEMORY_PYTHON:-$python}
if ! command -v "$python" >/dev/null 2>&1; then
    report "the Python that agent-memory was installed with is gone; $remedy"
    python=python3
fi

if [ "${1:-}" != hook ]; then
    [ -f "$main" ] && exec "$python" -I -S -X utf8 "$main" "$@"
    echo "memory-hook: $main is gone; $remedy" >&2
    exit 1
fi

# A hook must exit 0: some hosts block the prompt on 2, which is Python's code for a missing script.
[ -f "$main" ] && "$python" -I -S -X utf8 "$main" "$@" && exit 0
problem="agent-memory or its Python has moved, so nothing is recalled or saved; $remedy"
if command -v "$python" >/dev/null 2>&1; then
    report "$problem"
fi
echo "{\"systemMessage\": \"$problem\"}"
exit 0
