# What `vitals status`, `explain` and `wait` need in one namespace. On the Karmada API server:
#
#   kubectl apply -f viewer.yaml
#   kubectl create rolebinding vitals-viewer --namespace NAMESPACE --clusterrole vitals-viewer --group GROUP
#   kubectl create clusterrolebinding vitals-viewer-fleet-GROUP --clusterrole vitals-viewer-fleet --group GROUP
#
# For kinds of your own, bind another role beside these, which an upgrade leaves alone:
#
#   kubectl create clusterrole vitals-viewer-own-kinds --verb get,list,watch --resource widgets.example.com
#   kubectl create rolebinding vitals-viewer-own-kinds --namespace NAMESPACE \
#     --clusterrole vitals-viewer-own-kinds --group GROUP
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: vitals-viewer
rules:
  - apiGroups: [work.karmada.io]
    resources: [resourcebindings]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, list, watch]
  # Templates: the namespaced kinds that have a built-in aggregation rule.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, pods, services]
    verbs: [get, list, watch]
  - apiGroups: [apps, apps.kruise.io]
    resources: [daemonsets, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments, replicasets]
    verbs: [get, list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch]
  - apiGroups: [apps.kruise.io]
    resources: [advancedcronjobs, broadcastjobs, clonesets, uniteddeployments]
    verbs: [get, list, watch]
  - apiGroups: [batch.volcano.sh]
    resources: [jobs]
    verbs: [get, list, watch]
  - apiGroups: [flink.apache.org]
    resources: [flinkdeployments]
    verbs: [get, list, watch]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get, list, watch]
  - apiGroups: [kubeflow.org]
    resources: [mpijobs, notebooks, pytorchjobs, tfjobs]
    verbs: [get, list, watch]
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [get, list, watch]
  - apiGroups: [kyverno.io]
    resources: [policies]
    verbs: [get, list, watch]
  - apiGroups: [ray.io]
    resources: [rayclusters, rayjobs, rayservices]
    verbs: [get, list, watch]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [buckets, gitrepositories, helmcharts, helmrepositories, ocirepositories]
    verbs: [get, list, watch]
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications]
    verbs: [get, list, watch]
---
# What shows that a stored verdict is current: its Cluster is Ready, and `vitals run` is alive. A Cluster names its
# Secret without holding it, but it does hold a proxy's login, if you have put one in `proxyURL` or `proxyHeader`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: vitals-viewer-fleet
rules:
  - apiGroups: [cluster.karmada.io]
    resources: [clusters]
    verbs: [list]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [vitals]
    verbs: [get]
