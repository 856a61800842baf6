#!/bin/sh
# The entry point: finds Python and becomes it. Try: memory_hook.sh help
self=$0
while [ -L "$self" ]; do
    link=$(readlink "$self")
    case $link in /*) self=$link ;; *) self=$(dirname "$self")/$link ;; esac
done
case $self in */*) here=${self%/*} ;; *) here=. ;; esac

# Windows puts a python3 and a python in WindowsApps that only point to the Microsoft Store. Telling by running them
# would cost every call a process, so they count only if a Python from the Store has its folder beside them.
is_store_stub() {
    case $1 in */[Ww]indows[Aa]pps | */[Ww]indows[Aa]pps/) set -- "$1"/PythonSoftwareFoundation.* ;; *) return 1 ;; esac
    [ ! -e "$1" ]
}

find_on_windows() {
    for name in python3 python py; do
        rest=$PATH:
        while [ -n "$rest" ]; do
            folder=${rest%%:*} rest=${rest#*:}
            if [ -f "$folder/$name" ] && [ -x "$folder/$name" ] && ! is_store_stub "$folder"; then
                first=$folder/$name
                return
            fi
        done
    done
}

first=${MEMORY_PYTHON:-python3} second=${MEMORY_PYTHON:-python}
if [ -z "${MEMORY_PYTHON:-}" ]; then
    case ${PATH:-} in */[Ww]indows[Aa]pps*) first='' second='' && find_on_windows ;; esac
fi

for python in "$first" "$second"; do
    if [ -n "$python" ] && command -v "$python" >/dev/null 2>&1; then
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
