#!/usr/bin/env bash
# Builds the release binary, statically linked on Linux, and copies it to the path given.
set -euo pipefail

out=${1:?usage: hack/static-binary.sh PATH}
root=$(dirname "$0")/..
target=$(rustc --print host-tuple)
target_dir=${CARGO_TARGET_DIR:-$root/target}

# From 2.34, glibc resolves host names without loading a shared library.
if [[ $target == *-linux-* ]]; then
  export RUSTFLAGS="${RUSTFLAGS-} -C target-feature=+crt-static"
fi
# Naming the target keeps that flag away from procedural macros, which cannot be static.
cargo build --release --locked --package vitals --manifest-path "$root/Cargo.toml" \
  --target "$target" --target-dir "$target_dir"
mkdir -p "$(dirname "$out")"
cp "$target_dir/$target/release/vitals" "$out"
