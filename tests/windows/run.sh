#!/bin/sh
# Runs the tests, and pytest itself, on Windows CPython under wine. Linux on x86-64 only.
# Usage: [WINDOWS_CACHE=DIR] [WORKERS=1] tests/windows/run.sh [PYTEST ARGUMENTS]
# Unless an argument names a test path, it runs selection.txt and the installer's tests: wine starts processes slowly.
set -eu
cd "$(dirname "$0")/../.."
cache=${WINDOWS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/agent-memory-windows}
version=3.12

fail() { echo "tests/windows/run.sh: $1" >&2 && exit 1; }
on_drive_z() { printf 'Z:%s' "$1" | tr / '\134'; }

command -v wine >/dev/null || fail "wine is needed; on Debian, run: apt-get install --no-install-recommends wine wine64"
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)
if [ ! -f "$cache/python/python.exe" ]; then
    command -v micromamba >/dev/null || fail "micromamba is needed to install Windows CPython; put it on PATH"
    micromamba create --quiet --yes --prefix "$cache/python" --platform win-64 --override-channels -c conda-forge \
        "python=$version" >&2
fi

packages=$cache/python/Lib/site-packages
if ! cmp -s tests/windows/requirements.txt "$packages/installed.txt"; then
    "${PYTHON:-python3}" -m pip install --quiet --disable-pip-version-check --upgrade --no-compile --target "$packages" \
        --platform win_amd64 --python-version "$version" --only-binary :all: -r tests/windows/requirements.txt >&2
    cp tests/windows/requirements.txt "$packages/installed.txt"
fi

home=$(on_drive_z "$cache/python")
export WINEPREFIX="$cache/prefix" WINEDEBUG=-all WINEPATH="$home;$home\\Library\\bin"
# Microsoft's C library, which the environment includes: wine's own reports a refused lock as error 0.
# No WMI: wine 8 aborts when `platform` asks it for the system's version.
export WINEDLLOVERRIDES='mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe=;wbemprox=;ucrtbase=n,b'
# Wine takes the encoding of file names from the locale. The tests read their own files as UTF-8.
export LC_ALL=C.UTF-8 TZ=UTC PYTHONUTF8=1

named=
for argument; do
    [ ! -e "${argument%%::*}" ] || named=yes
done
[ -n "$named" ] || set -- "$@" @tests/windows/selection.txt tests/install/test_install*.py

# Python cannot use a Linux file or terminal as a standard stream there, so all three are pipes.
status=$(mktemp)
trap 'rm -f "$status"' EXIT
: | {
    code=0
    wine "$cache/python/python.exe" -m pytest -q --tb=short -n "${WORKERS:-1}" -p no:cacheprovider "$@" 2>&1 || code=$?
    echo "$code" >"$status"
} | cat
exit "$(cat "$status")"
