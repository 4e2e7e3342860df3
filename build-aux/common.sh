# Shared by the scripts in this folder, which source it. It moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs whichever of the Debian packages in the given lists are missing.
install_packages() {
  local package missing=()

  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian: install the equivalents of the packages in $* yourself." >&2
    return
  fi
  for package in $(cat "$@"); do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "Installing missing packages: ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# Usage: configure FOLDER [MESON OPTION...]
configure() {
  local folder=$1
  shift
  if [ ! -f "$folder/build.ninja" ]; then
    meson setup "$folder" "$@" >&2
  elif [ $# -gt 0 ]; then
    meson configure "$folder" "$@" >&2
  fi
}
