# What Vitals lists in a member to give a verdict its cause. Karmada's own credentials and the chart's agent have this
# already. For narrower credentials, in that member:
#
#   kubectl apply -f member.yaml
#   kubectl create clusterrolebinding vitals-causes --clusterrole vitals-causes --serviceaccount NAMESPACE:NAME
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: vitals-causes
rules:
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list]
