#!/bin/sh
# Runs pinned copies of the real hosts against a mock model, with no network but loopback. Linux only.
# Usage: [HOSTS_CACHE=DIR] [KEEP_SCRATCH=1] tests/hosts/run.sh [HOST...]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
cache=${HOSTS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/agent-memory-hosts}
all="claude-code codex gemini opencode opencode2 copilot qwen openclaw plugin"
# shellcheck disable=SC2086 # It is a list.
[ $# -gt 0 ] || set -- $all

fail() { echo "tests/hosts/run.sh: $1" >&2 && exit 1; }
suits() { "$1" -e 'const [a, b] = process.versions.node.split("."); process.exit(a == 24 && b >= 16 ? 0 : 1)' 2>/dev/null; }

mkdir -p "$cache"
cache=$(cd "$cache" && pwd)
node=$(command -v node || true)
if ! suits "$node"; then
    node=$cache/node/bin/node
    if ! suits "$node"; then
        command -v micromamba >/dev/null || fail "Node 24.16 or a later 24 is needed; put it or micromamba on PATH"
        micromamba create --quiet --yes --prefix "$cache/node" --override-channels -c conda-forge 'nodejs>=24.16,<25' >&2
    fi
fi

scratch=$(mktemp -d)
trap 'if [ -n "${KEEP_SCRATCH:-}" ]; then echo "Kept $scratch"; else rm -rf "$scratch"; fi' EXIT
mkdir "$scratch/bin"
ln -s "$node" "$scratch/bin/node"

for host; do
    case $host in
    claude-code | plugin) host=claude-code program=claude package=@anthropic-ai/claude-code version=2.1.358 ;;
    codex) program=codex package=@openai/codex version=0.177.4 ;;
    gemini) program=gemini package=@google/gemini-cli version=0.72.0 ;;
    openclaw) program=openclaw package=openclaw version=2026.9.6 ;;
    opencode) program=opencode package=opencode-ai version=1.19.5 ;;
    opencode2) program=opencode2 package=@opencode/cli version=2.2.5 ;;
    copilot) program=copilot package=@github/copilot version=1.0.102 ;;
    qwen) program=qwen package=@qwen-code/qwen-code version=0.24.4 ;;
    *) fail "unknown host '$host'; use any of: $all" ;;
    esac
    prefix=$cache/$host-$version
    if [ ! -f "$prefix/installed" ]; then
        mkdir -p "$prefix"
        PATH=$(dirname "$node"):$PATH npm install --prefix "$prefix" --no-audit --no-fund "$package@$version" >&2
        touch "$prefix/installed"
    fi
    ln -sf "$prefix/node_modules/.bin/$program" "$scratch/bin/$program"
done

python=$("${PYTHON:-python3}" -c 'import sys; print(sys.executable)')
as_root=
[ "$(id -u)" = 0 ] || as_root=--map-root-user
# The process namespace ends whatever a host leaves running.
env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin \
    unshare $as_root --net --pid --fork --kill-child --mount-proc \
    sh -c 'ip link set lo up && exec "$@"' sh "$python" -B -u "$here/prove.py" "$scratch" "$@" </dev/null
