# What one `vitals agent` may do on the Karmada API server. For each member NAME, hack/kubeconfig.sh runs:
#
#   kubectl apply --namespace karmada-es-NAME -f agent.yaml
#   kubectl create clusterrolebinding vitals-agent-NAME --clusterrole vitals-agent \
#     --serviceaccount karmada-es-NAME:vitals-agent
apiVersion: v1
kind: ServiceAccount
metadata:
  name: vitals-agent
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: vitals-agent
rules:
  - apiGroups: [config.karmada.io]
    resources: [resourceinterpretercustomizations, resourceinterpreterwebhookconfigurations]
    verbs: [list, watch]
  - apiGroups: [vitals.dev]
    resources: [statuspolicies]
    verbs: [get, list, watch]
  # The address of an interpreter webhook.
  - apiGroups: [""]
    resources: [services]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: vitals-agent
rules:
  - apiGroups: [work.karmada.io]
    resources: [works]
    verbs: [get, list, watch]
  - apiGroups: [work.karmada.io]
    resources: [works/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, create, patch]
  # The leader's Lease and the record of kinds. RBAC cannot limit `create` to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [vitals-agent]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [vitals-agent-kinds]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: vitals-agent
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: vitals-agent}
subjects:
  # With no namespace, this is the ServiceAccount beside the RoleBinding.
  - {kind: ServiceAccount, name: vitals-agent}
