apiVersion: v1
kind: Service
metadata:
  {{- include "vitals.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  # A pod that is not ready has the metrics that say why.
  publishNotReadyAddresses: true
  selector:
    {{- include "vitals.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
