#!/usr/bin/env bash
# Builds the container image with docker, podman or buildah.
#   IMAGE   its name [default: localhost/vitals:VERSION]
#   ENGINE  the program to build with [default: the first of those three that works]
#   BINARY  a static Linux binary to package, in place of the build stage and its base image
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(sed -n 's/^appVersion: //p' deploy/chart/Chart.yaml)
image=${IMAGE:-localhost/vitals:$version}

working_engine() {
  for engine in docker podman buildah; do
    if "$engine" info >/dev/null 2>&1; then
      echo "$engine"
      return
    fi
  done
  echo "error: none of docker, podman and buildah works here; install or start one" >&2
  return 1
}
engine=${ENGINE:-$(working_engine)}

options=(--file deploy/Dockerfile --tag "$image" --label "org.opencontainers.image.version=$version")
if [[ -n ${BINARY-} ]]; then
  stage=$(mktemp -d)
  trap 'rm -rf "$stage"' EXIT
  install -D "$BINARY" "$stage/out/vitals"
  install -D -m 644 "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" "$stage/etc/ssl/certs/ca-certificates.crt"
  options+=(--build-context "build=$stage")
fi
"$engine" build "${options[@]}" .
echo "$image"
