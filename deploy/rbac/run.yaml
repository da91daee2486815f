# What `vitals run` may do. Apply it on the Karmada API server, not on the host cluster.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: vitals
  namespace: karmada-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: vitals
rules:
  - apiGroups: [work.karmada.io]
    resources: [works, resourcebindings, clusterresourcebindings]
    verbs: [get, list, watch]
  - apiGroups: [work.karmada.io]
    resources: [works/status, resourcebindings/status, clusterresourcebindings/status]
    verbs: [patch]
  - apiGroups: [config.karmada.io]
    resources: [resourceinterpretercustomizations, resourceinterpreterwebhookconfigurations]
    verbs: [list, watch]
  - apiGroups: [cluster.karmada.io]
    resources: [clusters]
    verbs: [list, watch]
  - apiGroups: [vitals.dev]
    resources: [statuspolicies]
    verbs: [get, list, watch]
  - apiGroups: [vitals.dev]
    resources: [statuspolicies/status]
    verbs: [patch]
  # The schema that a merged status must fit.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  # The address of an interpreter webhook.
  - apiGroups: [""]
    resources: [services]
    verbs: [get]
  # Reading an Event first is what keeps a restart from repeating it.
  - apiGroups: [""]
    resources: [events]
    verbs: [get, create, patch]
  # Which members have a live agent.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [vitals-agent]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: vitals
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: vitals}
subjects:
  - {kind: ServiceAccount, name: vitals, namespace: karmada-system}
---
# The kinds with a built-in aggregation rule. Grant your own kinds in a ClusterRole of their own, which an upgrade
# leaves alone (docs/install.md). Plain bindings work even where no controller aggregates ClusterRoles.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: vitals-templates
rules:
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes, pods, services]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [persistentvolumeclaims/status, persistentvolumes/status, pods/status, services/status]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [daemonsets/status, deployments/status, replicasets/status, statefulsets/status]
    verbs: [patch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers/status]
    verbs: [patch]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [cronjobs/status, jobs/status]
    verbs: [patch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses/status]
    verbs: [patch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets/status]
    verbs: [patch]
  - apiGroups: [apps.kruise.io]
    resources: [advancedcronjobs, broadcastjobs, clonesets, daemonsets, sidecarsets, statefulsets, uniteddeployments]
    verbs: [get, list, watch]
  - apiGroups: [apps.kruise.io]
    resources:
      - advancedcronjobs/status
      - broadcastjobs/status
      - clonesets/status
      - daemonsets/status
      - sidecarsets/status
      - statefulsets/status
      - uniteddeployments/status
    verbs: [patch]
  - apiGroups: [batch.volcano.sh]
    resources: [jobs]
    verbs: [get, list, watch]
  - apiGroups: [batch.volcano.sh]
    resources: [jobs/status]
    verbs: [patch]
  - apiGroups: [flink.apache.org]
    resources: [flinkdeployments]
    verbs: [get, list, watch]
  - apiGroups: [flink.apache.org]
    resources: [flinkdeployments/status]
    verbs: [patch]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get, list, watch]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases/status]
    verbs: [patch]
  - apiGroups: [kubeflow.org]
    resources: [mpijobs, notebooks, pytorchjobs, tfjobs]
    verbs: [get, list, watch]
  - apiGroups: [kubeflow.org]
    resources: [mpijobs/status, notebooks/status, pytorchjobs/status, tfjobs/status]
    verbs: [patch]
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [get, list, watch]
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations/status]
    verbs: [patch]
  - apiGroups: [kyverno.io]
    resources: [clusterpolicies, policies]
    verbs: [get, list, watch]
  - apiGroups: [kyverno.io]
    resources: [clusterpolicies/status, policies/status]
    verbs: [patch]
  - apiGroups: [ray.io]
    resources: [rayclusters, rayjobs, rayservices]
    verbs: [get, list, watch]
  - apiGroups: [ray.io]
    resources: [rayclusters/status, rayjobs/status, rayservices/status]
    verbs: [patch]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [buckets, gitrepositories, helmcharts, helmrepositories, ocirepositories]
    verbs: [get, list, watch]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources:
      - buckets/status
      - gitrepositories/status
      - helmcharts/status
      - helmrepositories/status
      - ocirepositories/status
    verbs: [patch]
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications]
    verbs: [get, list, watch]
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: vitals-templates
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: vitals-templates}
subjects:
  - {kind: ServiceAccount, name: vitals, namespace: karmada-system}
---
# The leader's Lease and the record of kinds. RBAC cannot limit `create` to a name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: vitals
  namespace: karmada-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [vitals]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [vitals-kinds]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: vitals
  namespace: karmada-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: vitals}
subjects:
  - {kind: ServiceAccount, name: vitals, namespace: karmada-system}
---
# Member credentials, in the namespace where `karmadactl join` puts them unless told otherwise.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: vitals-member-credentials
  namespace: karmada-cluster
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: vitals-member-credentials
  namespace: karmada-cluster
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: vitals-member-credentials}
subjects:
  - {kind: ServiceAccount, name: vitals, namespace: karmada-system}
