#!/usr/bin/env bash
# Self-test the Linux archive as on a locked-down instrument PC: no Python, network or fonts, an ordinary
# user, a read-only installation, and spaces and accents in every path. Run it as root.
#   packaging/check_bundle.sh dist/msdesk-*.tar.gz
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
programs="$scratch/Programmes installés" home="$scratch/Zoë Müller"
mkdir "$programs" "$home" "$home/tmp"
tar --extract --file "$1" -C "$programs"
echo '<fontconfig/>' >"$scratch/no-fonts.conf"
chmod -R a+rX,a-w "$programs" "$scratch/no-fonts.conf"
chmod a+rx "$scratch"
chown -R nobody "$home"

msdesk() {
    unshare --net setpriv --reuid nobody --regid nogroup --clear-groups \
        env --ignore-environment --chdir "$home" HOME="$home" TMPDIR="$home/tmp" PATH=/nowhere LANG=C.UTF-8 \
        FONTCONFIG_FILE="$scratch/no-fonts.conf" "$programs/msdesk/msdesk" "$@"
}

time msdesk selftest
time msdesk --example
if grep '"unknown"' "$home/msdesk-example/results/study.json"; then
    echo "The bundle lacks a library's version." >&2
    exit 1
fi
diff --exclude build "$programs/msdesk/_internal/msdesk/kernels" "$home"/.cache/msdesk/kernels-* || {
    echo "Kernels were compiled that should have been shipped." >&2
    exit 1
}
