{{- $agent := eq .Values.mode "agent" -}}
{{- $secrets := dict "karmada" .Values.kubeconfig -}}
{{- if and $agent .Values.agent.memberKubeconfig.secretName -}}
  {{- $_ := set $secrets "member" .Values.agent.memberKubeconfig -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "vitals.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "vitals.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "vitals.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "vitals.name" . }}
      automountServiceAccountToken: {{ include "vitals.inMember" . | default "false" }}
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: vitals
          image: {{ include "vitals.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "vitals.args" . | nindent 12 }}
          {{- if or $agent .Values.extraEnv }}
          env:
            {{- if $agent }}
            - name: CLUSTER_NAME
              value: {{ quote .Values.agent.clusterName }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
          ports:
            - name: metrics
              containerPort: 8080
            - name: probes
              containerPort: 10357
          livenessProbe:
            httpGet:
              path: /healthz
              port: probes
            periodSeconds: 15
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: probes
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            {{- range $name, $_ := $secrets }}
            - name: {{ $name }}
              mountPath: /etc/vitals/{{ $name }}
              readOnly: true
            {{- end }}
      volumes:
        {{- range $name, $secret := $secrets }}
        - name: {{ $name }}
          secret:
            secretName: {{ quote $secret.secretName }}
            items:
              - key: {{ quote $secret.key }}
                path: kubeconfig
        {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "vitals.selector" . | nindent 14 }}
        {{- end }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
