#!/usr/bin/env bash
# What ./dev asks of the package manager, with stand-ins for it that only take notes.
set -euo pipefail

dev=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/../../dev
work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT
export NOTES=$work/notes INSTALLED APT_STATUS=0

stand_in() {
  { echo '#!/usr/bin/env bash' && cat; } >"$work/$1"
  chmod +x "$work/$1"
}
stand_in dpkg-query <<'END'
[[ " $INSTALLED " == *" ${*: -1} "* ]] && echo installed || echo not-installed
END
stand_in apt-get <<'END'
echo "$*" >>"$NOTES"
exit "$APT_STATUS"
END
stand_in sudo <<<'exec "$@"'

# expect STATUS MESSAGE PACKAGES ARGUMENT...: ./dev exits so, says so, and installs just those.
expect() {
  local output status=0 packages
  : >"$NOTES"
  output=$(cd / && PATH="$work:$PATH" "$dev" "${@:4}" 2>&1) || status=$?
  packages=$(sed -n 's/^.* --no-install-recommends //p' "$NOTES")
  if [[ $status != "$1" || $output != *"$2"* || $packages != "$3" ]]; then
    printf './dev %s: status %s, installed "%s", said:\n%s\n' \
      "${*:4}" "$status" "$packages" "$output"
    exit 1
  fi
}

INSTALLED=python3-matplotlib
expect 0 "ready" "" setup plots

INSTALLED=
expect 0 "installing with apt-get: python3-matplotlib" python3-matplotlib setup plots
APT_STATUS=100 expect 1 "could not install" python3-matplotlib setup plots

# A mistake is named before anything is installed.
expect 2 "no toolchain 'abacus'" "" setup peers abacus
expect 2 "no preset 'abacus'" "" test abacus
expect 2 "no command 'abacus'" "" abacus
expect 2 "the prefix" "" install
expect 1 "not a folder" "" install "$NOTES/prefix"
expect 0 "Usage" "" help
