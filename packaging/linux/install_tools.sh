#!/usr/bin/env bash
# Install those Debian packages that running and bundling msdesk need, and any named, if they are missing.
set -euo pipefail

wanted=(
    libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon0 fonts-dejavu-core
    libxkbcommon-x11-0 libxcb-cursor0 libxcb-shape0 libxcb-icccm4 libxcb-keysyms1
    binutils dpkg-dev "$@"
)
# Debian splits off the parts of its own Python that venv and PyInstaller need.
case $(command -v python3 || true) in
"" | /usr/bin/* | /bin/*) wanted+=(python3 python3-venv libpython3-dev) ;;
esac

missing=()
for package in "${wanted[@]}"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
        missing+=("$package")
done
if [ ${#missing[@]} -gt 0 ]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}"
fi
