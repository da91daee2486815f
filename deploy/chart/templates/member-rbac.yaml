{{- if include "vitals.inMember" . -}}
{{- $name := printf "%s:%s" .Release.Namespace (include "vitals.name" .) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "vitals.labels" . | nindent 4 }}
rules:
  {{- with .Values.agent.rules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  # What gives a verdict its cause.
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "vitals.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "vitals.name" . }}
    namespace: {{ quote .Release.Namespace }}
{{- end }}
