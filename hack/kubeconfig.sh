#!/usr/bin/env bash
# Applies deploy/rbac on a Karmada API server, and prints a kubeconfig that is bound to it.
set -euo pipefail

usage() {
  cat <<'TEXT'
Usage: hack/kubeconfig.sh --kubeconfig FILE [OPTIONS] > vitals.kubeconfig

  --kubeconfig FILE    An administrator's kubeconfig for the Karmada API server
  --context NAME       The context to use in that file [default: its current one]
  --agent CLUSTER      Grant `vitals agent` for this member, rather than `vitals run`
  --server URL         The API server's address as the pods see it [default: the one in FILE]
  --duration DURATION  How long the token lasts, in hours [default: 8760h]
TEXT
}

fail() {
  echo "error: $1" >&2
  exit "${2:-1}"
}

admin='' context='' cluster='' server='' duration=8760h
while (($#)); do
  case $1 in
    -h | --help) usage && exit ;;
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    --kubeconfig) admin=${2-} ;;
    --context) context=${2-} ;;
    --agent) cluster=${2-} ;;
    --server) server=${2-} ;;
    --duration) duration=${2-} ;;
    *) fail "unknown argument $1; see --help" 2 ;;
  esac
  [[ -n ${2-} ]] || fail "$1 needs a value" 2
  shift 2
done
# Never the ambient kubeconfig, which usually points at the host cluster.
[[ -n $admin ]] || fail "give the Karmada API server's kubeconfig with --kubeconfig; see --help" 2

karmada() { kubectl --kubeconfig "$admin" --context "$context" "$@"; }

require_namespace() {
  local found
  found=$(karmada get namespace "$1" --ignore-not-found -o name)
  [[ -n $found ]] || fail "the Karmada API server has no namespace $1: $2"
}

groups=$(karmada api-versions)
[[ $groups == *work.karmada.io/* ]] ||
  fail "$admin does not lead to a Karmada API server (no work.karmada.io); is it the host cluster's kubeconfig?"

rbac=$(dirname "$0")/../deploy/rbac
if [[ -n $cluster ]]; then
  namespace=karmada-es-$cluster account=vitals-agent
  require_namespace "$namespace" "register the member $cluster first"
  karmada apply --namespace "$namespace" -f "$rbac/agent.yaml" >&2
  karmada create clusterrolebinding "$account-$cluster" --clusterrole "$account" \
    --serviceaccount "$namespace:$account" --dry-run=client -o yaml | karmada apply -f - >&2
else
  namespace=karmada-system account=vitals
  require_namespace karmada-cluster "join a member first, or create the namespace"
  karmada apply -f "$rbac/run.yaml" >&2
fi

endpoint=$(karmada config view --minify --flatten -o 'jsonpath={.clusters[0].cluster}')
grant=$(karmada create token "$account" --namespace "$namespace" --duration "$duration" \
  -o 'jsonpath={.status.expirationTimestamp} {.status.token}')

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cat >"$folder/kubeconfig" <<YAML
apiVersion: v1
kind: Config
current-context: karmada
clusters: [{name: karmada, cluster: $endpoint}]
users: [{name: $account, user: {token: ${grant#* }}}]
contexts: [{name: karmada, context: {cluster: karmada, user: $account}}]
YAML
if [[ -n $server ]]; then
  kubectl --kubeconfig "$folder/kubeconfig" config set-cluster karmada --server "$server" >/dev/null
fi
kubectl --kubeconfig "$folder/kubeconfig" config view --raw
echo "The token expires at ${grant%% *}. Run this again before then, and update the Secret." >&2
