#!/bin/sh
# The other spelling of memory_hook.sh.
self=$0
while [ -L "$self" ]; do
    link=$(readlink "$self")
    case $link in /*) self=$link ;; *) self=$(dirname "$self")/$link ;; esac
done
case $self in */*) here=${self%/*} ;; *) here=. ;; esac
exec /bin/sh "$here/memory_hook.sh" "$@"
