#!/usr/bin/env bash
# Rolls a new image out one cluster at a time, and stops at the first in which it does not stay Healthy.
#
#   staged-rollout.sh POLICY WORKLOAD CONTAINER=IMAGE CLUSTER...
#   staged-rollout.sh web deployment/web app=registry.example.com/web:2 member1 member2
#
# kubectl and vitals must talk to the Karmada API server, in the namespace of the workload and its PropagationPolicy.
set -euo pipefail

if (($# < 4)); then
  echo "usage: $0 POLICY WORKLOAD CONTAINER=IMAGE CLUSTER..." >&2
  exit 2
fi
policy=$1 workload=$2 image=$3
shift 3

# A paused workload passes each stage without starting a pod, and would roll out everywhere once it is resumed.
if [[ $(kubectl get "$workload" --output 'jsonpath={.spec.paused}{.spec.suspend}') == *true* ]]; then
  echo "$workload is paused, so no stage would try the image" >&2
  exit 2
fi

# Has Karmada dispatch nothing to these clusters, and to the others as usual.
hold() {
  local suspension=null names
  if (($# > 0)); then
    names=$(printf '"%s",' "$@")
    suspension="{\"dispatchingOnClusters\": {\"clusterNames\": [${names%,}]}}"
  fi
  kubectl patch propagationpolicy "$policy" --type merge --patch "{\"spec\": {\"suspension\": $suspension}}"
}

# The image must not change before the hold has reached the binding, or it would go everywhere at once.
hold "$@"
binding=$(kubectl get "$workload" --output 'jsonpath={.metadata.name}-{.kind}' | tr '[:upper:]' '[:lower:]')
position=0
for cluster in "$@"; do
  kubectl wait "resourcebinding/$binding" --timeout 1m \
    --for "jsonpath={.spec.suspension.dispatchingOnClusters.clusterNames[$position]}=$cluster"
  position=$((position + 1))
done
kubectl set image "$workload" "$image"

while (($# > 0)); do
  cluster=$1
  shift
  hold "$@"
  if ! vitals wait "$workload" --cluster "$cluster" --stable-for "${STABLE_FOR:-5m}" --timeout "${TIMEOUT:-10m}"; then
    echo "Stopped at $cluster. Still held: ${*:-none}" >&2
    exit 1
  fi
done
