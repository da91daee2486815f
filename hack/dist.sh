#!/usr/bin/env bash
# Builds the release archive for this machine's platform, and its checksum, in dist/.
set -euo pipefail
cd "$(dirname "$0")/.."

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT

hack/static-binary.sh "$staging/vitals"
name=vitals-$("$staging/vitals" --version | cut -d' ' -f2)-$(rustc --print host-tuple)

mkdir -p dist "$staging/$name/hack"
mv "$staging/vitals" "$staging/$name/"
ln -s vitals "$staging/$name/kubectl-vitals"
cp -R CHANGELOG.md LICENSE README.md docs deploy "$staging/$name/"
cp hack/kubeconfig.sh "$staging/$name/hack/"

tar -czf "dist/$name.tar.gz" -C "$staging" "$name"
checksum=(sha256sum)
command -v sha256sum >/dev/null || checksum=(shasum -a 256)
(cd dist && "${checksum[@]}" "$name.tar.gz" >"$name.tar.gz.sha256")
echo "dist/$name.tar.gz"
