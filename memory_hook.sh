#!/bin/sh
# The entry point: finds Python and becomes it. Try: memory_hook.sh help
self=$0
while [ -L "$self" ]; do
    link=$(readlink "$self")
    case $link in /*) self=$link ;; *) self=$(dirname "$self")/$link ;; esac
done
case $self in */*) here=${self%/*} ;; *) here=. ;; esac

# The Microsoft Store's python3 may only print a hint, and a script may wrap a Python that is gone. Trying one costs a
# process, so any other program is trusted, and so is a version manager's shim, which is slow enough already.
works() {
    found=$(command -v "$1") || return 1
    case $found in
    */shims/*) return 0 ;;
    */[Ww]indows[Aa]pps/*) ;;
    *) read -r first <"$found" && [ "${first#"#!"}" != "$first" ] || return 0 ;;
    esac
    "$found" -I -S -c '' </dev/null >/dev/null 2>&1
}

for python in "${MEMORY_PYTHON:-python3}" "${MEMORY_PYTHON:-python}" "${MEMORY_PYTHON:-py}"; do
    if command -v "$python" >/dev/null 2>&1 && { [ -n "${MEMORY_PYTHON:-}" ] || works "$python" 2>/dev/null; }; then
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
