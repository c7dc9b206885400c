# Installs packages. This is the only place that uses sudo.

is_installed() {
  dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null |
    grep -x installed >/dev/null
}

apt_get() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@" >&2
}

# require_packages PACKAGE[:COMMAND]...
# Installs those that are missing. One whose COMMAND is on the PATH is not, whatever put it there.
require_packages() {
  local entry missing=()
  for entry in "$@"; do
    if [[ $entry == *:* ]]; then
      command -v "${entry#*:}" >/dev/null || missing+=("${entry%:*}")
    else
      is_installed "$entry" || missing+=("$entry")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  if ! command -v apt-get >/dev/null; then
    say "this system has no apt; going on as if it had its own versions of: ${missing[*]}"
    return 0
  fi
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    fail "packages are missing and there is no sudo; as root, run: apt-get install ${missing[*]}"
  fi
  say "installing with apt-get: ${missing[*]}"
  # One broken source fails the update, though the others may have all that is needed.
  apt_get update || say "apt-get update failed; trying the package lists that are there"
  apt_get install --yes --no-install-recommends "${missing[@]}" ||
    fail "apt-get could not install: ${missing[*]}"
}

# What Debian lacks comes from conda-forge, into a folder of its own that all checkouts share.
readonly toolchains=${SHOAL_TOOLCHAINS:-${XDG_DATA_HOME:-$HOME/.local/share}/shoal/toolchains}

# require_conda NAME STEP...
# Makes the prefix NAME, unless it was made by these steps. A STEP is a list of packages and options,
# which are for the prefix's own pip if the first word is that.
require_conda() {
  local prefix=$toolchains/$1 tool step words verb=create
  [[ $(cat "$prefix/.shoal-steps" 2>/dev/null) != "${*:2}" ]] || return 0
  tool=$(command -v micromamba || command -v mamba || command -v conda) ||
    fail "$1 comes from conda-forge: install micromamba, mamba or conda first"
  rm -rf -- "$prefix"
  for step in "${@:2}"; do
    say "installing into $prefix: $step"
    read -ra words <<<"$step"
    if [[ ${words[0]} == pip ]]; then
      "$prefix/bin/python" -m pip install --quiet --root-user-action=ignore "${words[@]:1}"
    else
      "$tool" "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${words[@]}"
    fi >&2 || fail "could not install $step"
    verb=install
  done
  printf '%s\n' "${*:2}" >"$prefix/.shoal-steps"
}
