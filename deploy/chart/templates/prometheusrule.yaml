{{- if .Values.prometheusRule.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "vitals.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- $runbooks := printf "runbook_url: %s/" (.Values.prometheusRule.docsURL | default "docs" | trimSuffix "/") }}
  {{- .Files.Get "monitoring/alerts.yaml" | replace "runbook_url: docs/" $runbooks | trim | nindent 2 }}
{{- end }}
