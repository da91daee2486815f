# `run` serves the fleet from Karmada's host cluster. `agent` serves one member.
mode: run

# The Karmada controllers that you have turned off (docs/replace.md): [], [bindingStatus] or
# [workStatus, bindingStatus]. For an agent: [] or [workStatus].
replace: []

# The Secret, in the release's namespace, with a kubeconfig for the Karmada API server. The default is the one that
# Karmada's Helm chart leaves; docs/install.md has the other installers', and how to make one with the least rights.
kubeconfig:
  secretName: karmada-kubeconfig
  key: kubeconfig

# `run` only: a label selector on Clusters. Members that it does not select are left to agents.
clusterSelector: ""

agent:
  # The member's name in Karmada. Required when mode is `agent`.
  clusterName: ""
  # For an agent that runs outside its member: a Secret with the member's kubeconfig.
  memberKubeconfig:
    secretName: ""
    key: kubeconfig
  # What an agent inside its member may read. Karmada can propagate any kind, Secrets included, so the default
  # covers them all. You may narrow it to the kinds that you propagate. The chart adds `list` on pods, Events,
  # ReplicaSets and Jobs, which give a verdict its cause.
  rules:
    - apiGroups: ["*"]
      resources: ["*"]
      verbs: [list, watch]

# No image is published. Build one with `make image`, push it to your registry, and name it here.
image:
  repository: localhost/vitals
  # Defaults to the chart's appVersion.
  tag: ""
  # Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

logging:
  format: json
  level: info

# More flags, such as --hold-min-placements=25.
extraArgs: []
# More environment variables, such as HTTPS_PROXY.
extraEnv: []

# One leads. The others stand by with warm caches, so each needs the leader's memory.
replicas: 2

# The request covers 10,000 bindings in two clusters each, and the limit 100,000: see docs/performance.md.
# No CPU limit: throttling would slow sweeps and could cost the leader its Lease.
resources:
  requests:
    cpu: 100m
    memory: 192Mi
  limits:
    memory: 1Gi

# Rendered when there is more than one replica.
podDisruptionBudget:
  enabled: true

# The next two need the Prometheus Operator's CRDs. Their labels are what your Prometheus selects on.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
# The alerts cover every release that a Prometheus scrapes, so enable them in one.
prometheusRule:
  enabled: false
  labels: {}
  # Where people can read this project's docs folder, for the alerts' runbook links.
  docsURL: ""
# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# When empty, replicas prefer different nodes.
topologySpreadConstraints: []

# Both meet the restricted Pod Security level.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
