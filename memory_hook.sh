#!/bin/sh
# The entry point: finds Python and becomes it. Try: memory_hook.sh help
self=$0
while [ -L "$self" ]; do
    link=$(readlink "$self")
    case $link in /*) self=$link ;; *) self=$(dirname "$self")/$link ;; esac
done
case $self in */*) here=${self%/*} ;; *) here=. ;; esac

for python in "${MEMORY_PYTHON:-python3}" "${MEMORY_PYTHON:-python}"; do
    if command -v "$python" >/dev/null 2>&1; then
        # -I -S skips site-packages, which we never use and which can triple the start-up time.
        exec "$python" -I -S -X utf8 "$here/scripts/agent_memory/__main__.py" "$@"
    fi
done

problem="Python was not found; install Python 3.8 or later, or set MEMORY_PYTHON to its path"
echo "memory-hook: $problem" >&2
[ "${1:-}" = hook ] || exit 1
# A hook must not break its host, and its fault must be found later.
mkdir -p "$HOME/.agent-memory" &&
    printf '{"hook": "start-up", "message": "%s"}\n' "$problem" >>"$HOME/.agent-memory/faults.jsonl"
exit 0
