#!/usr/bin/env bash
# Gathers the programs that the tests and the demo run into .tools/VERSION/bin.
#
#   hack/tools.sh VERSION PROGRAM...        for example: hack/tools.sh 1.34 etcd kube-apiserver
#
# Each is taken from KUBEBUILDER_ASSETS or PATH, else from Debian or conda-forge, else from its own project's releases.
set -euo pipefail

readonly ETCD=3.5.21 HELM=4.2.0 KUSTOMIZE=5.7.1 PROMETHEUS=3.5.0

fail() {
  echo "hack/tools.sh: $*" >&2
  exit 1
}

[[ $# -ge 2 && $1 =~ ^1\.[0-9]+$ ]] || fail "usage: hack/tools.sh 1.MINOR PROGRAM..."
version=$1
shift
store="$(cd "$(dirname "$0")/.." && pwd)/.tools/$version"
bin=$store/bin
mkdir -p "$bin"

# Only the version of Kubernetes' servers matters to the tests.
suits() {
  [[ -f $1 && -x $1 ]] && [[ ${1##*/} != kube-* || $("$1" --version) == *" v$version."* ]]
}

link_first() {
  local program=$1 folder
  shift
  for folder in "$@"; do
    if [[ -n $folder ]] && suits "$folder/$program"; then
      ln -sf "$(cd "$folder" && pwd)/$program" "$bin/$program"
      return
    fi
  done
  return 1
}

from_this_machine() {
  local folders
  IFS=: read -ra folders <<<"${KUBEBUILDER_ASSETS:-}:$PATH"
  link_first "$1" "${folders[@]}"
}

from_conda() {
  local installer package
  installer=$(command -v micromamba || command -v conda) || return 1
  case $1 in
    kube-*) package=kubernetes-server=$version ;;
    kubectl) package=kubernetes-client ;;
    helm) package=kubernetes-helm ;;
    promtool) return 1 ;;
    *) package=$1 ;;
  esac
  local prefix=$store/conda/${package%=*}
  if [[ ! -x $prefix/bin/$1 ]]; then
    echo "Installing $package from conda-forge" >&2
    rm -rf "$prefix"
    "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2 ||
      return 1
  fi
  link_first "$1" "$prefix/bin"
}

# For Prometheus, as conda-forge has no promtool. The packages are only unpacked: no root, and no service starts.
from_debian() {
  [[ $1 == prom* ]] && command -v apt-get >/dev/null || return 1
  local scratch=$store/debian package
  local apt=(apt-get -qq -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch" -o APT::Sandbox::User=root)
  # From Debian 13, promtool is a package of its own.
  for package in prometheus "$1"; do
    [[ ! -x $scratch/usr/bin/$1 ]] || break
    echo "Unpacking Debian's $package" >&2
    mkdir -p "$scratch/lists/partial"
    (cd "$scratch" && "${apt[@]}" update && "${apt[@]}" download "$package" && dpkg-deb -x "$package"_*.deb .) >&2 ||
      return 1
  done
  link_first "$1" "$scratch/usr/bin"
}

get() {
  curl --fail --silent --show-error --location --retry 3 "$@"
}

# download PROGRAM URL CHECKSUMS_URL. The checksums are either one bare digest, or lines of "digest name".
download() {
  local program=$1 name=${2##*/} scratch=$store/download expected actual
  echo "Downloading $2" >&2
  rm -rf "$scratch"
  mkdir "$scratch"
  get --output "$scratch/$name" "$2" || fail "cannot download $program; put it on PATH, or install micromamba"
  expected=$(get "$3" | awk -v name="$name" 'NF == 1 || $2 == name { print $1 }')
  actual=$({ sha256sum 2>/dev/null || shasum -a 256; } <"$scratch/$name")
  [[ ${actual%% *} == "$expected" ]] || fail "$name does not have the checksum in $3"
  case $name in
    *.tar.gz) tar -xzf "$scratch/$name" -C "$scratch" ;;
    *.zip) unzip -q "$scratch/$name" -d "$scratch" ;;
  esac
  rm -f "$bin/$program"
  install "$(find "$scratch" -type f -name "$program")" "$bin/$program"
  rm -rf "$scratch"
}

from_release() {
  local os arch at
  os=$(uname -s | tr '[:upper:]' '[:lower:]')
  arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  case $1 in
    kube-* | kubectl)
      at=$(get "https://dl.k8s.io/release/stable-$version.txt") ||
        fail "cannot find Kubernetes $version; put its $1 on PATH, or install micromamba"
      at=https://dl.k8s.io/release/$at/bin/$os/$arch/$1
      download "$1" "$at" "$at.sha256"
      ;;
    etcd)
      local archive=tar.gz
      [[ $os == linux ]] || archive=zip
      at=https://github.com/etcd-io/etcd/releases/download/v$ETCD
      download "$1" "$at/etcd-v$ETCD-$os-$arch.$archive" "$at/SHA256SUMS"
      ;;
    helm)
      at=https://get.helm.sh/helm-v$HELM-$os-$arch.tar.gz
      download "$1" "$at" "$at.sha256sum"
      ;;
    kustomize)
      at=https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv$KUSTOMIZE
      download "$1" "$at/kustomize_v${KUSTOMIZE}_${os}_$arch.tar.gz" "$at/checksums.txt"
      ;;
    prometheus | promtool)
      at=https://github.com/prometheus/prometheus/releases/download/v$PROMETHEUS
      download "$1" "$at/prometheus-$PROMETHEUS.$os-$arch.tar.gz" "$at/sha256sums.txt"
      ;;
    *) fail "$1 has no checksummed release; put it on PATH, or install micromamba" ;;
  esac
}

for program in "$@"; do
  suits "$bin/$program" || from_this_machine "$program" || from_debian "$program" || from_conda "$program" ||
    from_release "$program"
done
