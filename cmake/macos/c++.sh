#!/bin/sh
# Nothing that it builds is run, so nothing is optimised.
here=$(dirname -- "$0")
exec "$SHOAL_ZIG" c++ -target aarch64-macos.14.0 -F "$here/stubs" -L "$here/stubs" "$@" \
  -O0 -g0 -fno-sanitize=undefined
