# Messages of ./dev. They go to stderr, which leaves stdout to the program that it runs.

say() {
  printf 'dev: %s\n' "$*" >&2
}

fail() {
  say "$*"
  exit 1
}

usage_error() {
  say "$* (see ./dev help)"
  exit 2
}

# is_one_of WORD CHOICE...
is_one_of() {
  local choice
  for choice in "${@:2}"; do
    [[ $1 != "$choice" ]] || return 0
  done
  return 1
}
