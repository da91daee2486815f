{{- if include "vitals.inMember" . -}}
{{- $name := printf "%s:%s" .Release.Namespace (include "vitals.name" .) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "vitals.labels" . | nindent 4 }}
rules:
  {{- toYaml .Values.agent.rules | nindent 2 }}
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
