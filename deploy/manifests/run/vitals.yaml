# Generated from deploy/chart by `make manifests`. Change it with a kustomize overlay (docs/install.md).
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: vitals
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/name: vitals
    app.kubernetes.io/instance: "vitals"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: vitals
      app.kubernetes.io/instance: "vitals"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: vitals
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/name: vitals
    app.kubernetes.io/instance: "vitals"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
automountServiceAccountToken: false
---
apiVersion: v1
kind: Service
metadata:
  name: vitals
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/name: vitals
    app.kubernetes.io/instance: "vitals"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
spec:
  clusterIP: None
  # A pod that is not ready has the metrics that say why.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: vitals
    app.kubernetes.io/instance: "vitals"
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vitals
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/name: vitals
    app.kubernetes.io/instance: "vitals"
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: vitals
      app.kubernetes.io/instance: "vitals"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: vitals
        app.kubernetes.io/name: vitals
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: vitals
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 65532
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: vitals
          image: "localhost/vitals:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --kubeconfig=/etc/vitals/karmada/kubeconfig
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:10357
            - --logging-format=json
            - --log-level=info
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
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: karmada
              mountPath: /etc/vitals/karmada
              readOnly: true
      volumes:
        - name: karmada
          secret:
            secretName: "vitals-kubeconfig"
            items:
              - key: "kubeconfig"
                path: kubeconfig
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: vitals
              app.kubernetes.io/instance: "vitals"
