{{/* The container's arguments. Values that the binary would refuse, or not see, fail here instead of in a pod. */}}
{{- define "vitals.args" -}}
{{- $replace := .Values.replace | default list -}}
{{- if eq .Values.mode "agent" -}}
  {{- if not .Values.agent.clusterName -}}
    {{- fail "mode=agent needs agent.clusterName, the member's name in Karmada" -}}
  {{- else if has "bindingStatus" $replace -}}
    {{- fail "an agent can replace only workStatus; bindingStatus belongs to the release with mode=run" -}}
  {{- else if .Values.clusterSelector -}}
    {{- fail "an agent serves one member; clusterSelector belongs to the release with mode=run" -}}
  {{- end -}}
- agent
- --karmada-kubeconfig=/etc/vitals/karmada/kubeconfig
- --cluster-name=$(CLUSTER_NAME)
{{- if .Values.agent.memberKubeconfig.secretName }}
- --kubeconfig=/etc/vitals/member/kubeconfig
{{- end }}
{{- else -}}
  {{- if .Values.agent.clusterName -}}
    {{- fail "agent.clusterName is set, but mode is run; set mode=agent" -}}
  {{- else if and (has "workStatus" $replace) (not (has "bindingStatus" $replace)) -}}
    {{- fail "workStatus cannot be replaced alone; set replace={workStatus,bindingStatus}" -}}
  {{- end -}}
- run
- --kubeconfig=/etc/vitals/karmada/kubeconfig
{{- with .Values.clusterSelector }}
- {{ printf "--cluster-selector=%s" . | quote }}
{{- end }}
{{- end }}
{{- with $replace }}
- --replace={{ sortAlpha . | reverse | join "," }}
{{- end }}
- --metrics-bind-address=:8080
- --health-probe-bind-address=:10357
- --logging-format={{ .Values.logging.format }}
- --log-level={{ .Values.logging.level }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}
