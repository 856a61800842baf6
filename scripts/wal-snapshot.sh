#!/bin/sh
# For cron. Usage: wal-snapshot.sh [rebuild|build|index-only|status] [--workspace PATH] [--json]
here=$(dirname "$(readlink -f "$0" 2>/dev/null || echo "$0")")
case ${1:-} in
rebuild | build) shift && set -- build "$@" ;;
index-only) shift && set -- build --index-only "$@" ;;
status) shift && set -- build --status "$@" ;;
-h | --help) sed -n '2s/^# //p' "$0" && echo "Example: wal-snapshot.sh status" && exit 0 ;;
'' | -*) set -- build "$@" ;;
*) echo "wal-snapshot.sh: unknown mode '$1'; use rebuild, build, index-only or status" >&2 && exit 2 ;;
esac
[ -f "$here/../memory_hook.sh" ] && exec /bin/sh "$here/../memory_hook.sh" "$@"
exec "$here/memory-hook" "$@" # After pip install.
