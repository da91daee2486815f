#!/usr/bin/env bash
# Renders the chart as the plain manifests, into deploy/manifests or the folder given.
set -euo pipefail

deploy=$(dirname "$0")/../deploy
out=${1:-$deploy/manifests}

render() {
  local folder=$out/$1 release=$2
  shift 2
  mkdir -p "$folder"
  {
    echo "# Generated from deploy/chart by \`make manifests\`. Change it with a kustomize overlay (docs/install.md)."
    # The oldest Kubernetes that the chart supports, so that every field is known to every cluster.
    helm template "$release" "$deploy/chart" --namespace karmada-system --kube-version 1.25.0 \
      --set kubeconfig.secretName="$release-kubeconfig" "$@" |
      sed -e '/^# Source: /d' -e '/managed-by: Helm$/d' -e '/^$/d'
  } >"$folder/vitals.yaml"
}

render run vitals
render agent vitals-agent --set mode=agent,agent.clusterName=member1
