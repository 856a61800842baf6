#!/bin/sh
# Sets up the hosts that it finds. Usage: post-install.sh [HOST|cron] [--here] [--dry-run] [--json]
here=$(dirname "$(readlink -f "$0" 2>/dev/null || echo "$0")")
[ -f "$here/../memory_hook.sh" ] && exec /bin/sh "$here/../memory_hook.sh" install "$@"
exec "$here/memory-hook" install "$@" # After pip install.
