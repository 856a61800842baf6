#!/bin/sh
# Lints, type-checks and tests, in a virtual environment of its own.
# Usage: [PYTHON=python3.8] [BROWSERS="chromium firefox"] tests/run.sh [--tests-only] [PYTEST ARGUMENTS]
set -eu
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
venv=tests/.venv-$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
[ -x "$venv/bin/pip" ] || "$python" -m venv "$venv"
install() { "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$1"; }

install tests/requirements.txt
if [ "${1:-}" = --tests-only ]; then
    shift
elif "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then
    install tests/requirements-lint.txt
    "$venv/bin/ruff" check .
    "$venv/bin/ruff" format --check .
    "$venv/bin/mypy"
    "$venv/bin/shellcheck" ./*.sh scripts/*.sh tests/*.sh tests/*/*.sh .ci/run
else
    echo "tests/run.sh: the linters need Python 3.10 or later, so only the tests run" >&2
fi
exec "$venv/bin/python" -m pytest -q -n auto "$@"
