apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "vitals.metadata" . | nindent 2 }}
automountServiceAccountToken: false
