{{- define "vitals.name" -}}
{{- ternary .Release.Name (printf "%s-vitals" .Release.Name) (contains "vitals" .Release.Name) -}}
{{- end }}

{{- define "vitals.selector" -}}
app.kubernetes.io/name: vitals
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "vitals.labels" -}}
{{ include "vitals.selector" . }}
app.kubernetes.io/component: {{ ternary "agent" "controller" (eq .Values.mode "agent") }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Ends with the labels, so that an object can append its own. */}}
{{- define "vitals.metadata" -}}
name: {{ include "vitals.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "vitals.labels" . | nindent 2 }}
{{- end }}

{{- define "vitals.image" -}}
{{- if .Values.image.digest -}}
{{ .Values.image.repository }}@{{ .Values.image.digest }}
{{- else -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end -}}
{{- end }}

{{/* Not empty for an agent inside its member: the only pod that talks to the cluster it runs on. */}}
{{- define "vitals.inMember" -}}
{{- if and (eq .Values.mode "agent") (not .Values.agent.memberKubeconfig.secretName) }}true{{ end -}}
{{- end }}
