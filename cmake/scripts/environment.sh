#!/bin/sh
# A project may read any environment variable while it is configured, so a second tree must be
# configured in the environment of the first. That may hold secrets. It is therefore kept in memory,
# for this user alone and until the machine restarts, and never in the build tree.
#
#   environment.sh save <key> <build tree>
#   environment.sh run <key> <arguments of env>    in the current one, if none was saved
folder=/dev/shm/fuzzkeep-$(id -u)
file=$folder/$2

is_private() {
  [ "$(stat -c %u:%a "$folder" 2>/dev/null)" = "$(id -u):700" ]
}

if [ "$1" = save ]; then
  umask 077
  mkdir -p "$folder" && is_private || exit
  for tree in "$folder"/*.tree; do
    [ -e "$tree" ] || set -- "$@" "$tree" "${tree%.tree}"
  done
  build=$3
  shift 3
  rm -f "$@"
  unset PWD OLDPWD SHLVL _ TMPDIR MAKEFLAGS MFLAGS MAKELEVEL MAKE_TERMOUT MAKE_TERMERR
  ln -sfn "$build" "$file.tree" && export -p >"$file.$$" && mv "$file.$$" "$file"
  exit
fi

shift 2
if is_private && [ -f "$file" ]; then
  # shellcheck disable=SC2016 # the inner shell expands these
  exec env -i ${TMPDIR:+"TMPDIR=$TMPDIR"} /bin/sh -c '. "$0" && exec /usr/bin/env "$@"' "$file" "$@"
fi
exec env "$@"
