# Installs Debian packages. This is the only place that uses sudo.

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
