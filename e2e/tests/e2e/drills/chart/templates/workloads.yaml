apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app.kubernetes.io/instance: "{{ .Release.Name }}"}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers: [{name: server, image: "registry.example.com/shop:v1"}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  labels: {app.kubernetes.io/instance: "{{ .Release.Name }}"}
spec:
  replicas: 1
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers: [{name: server, image: "registry.example.com/shop:v1"}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
  labels: {app.kubernetes.io/instance: "{{ .Release.Name }}"}
spec:
  replicas: 1
  serviceName: shop
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      containers: [{name: server, image: "registry.example.com/shop:v1"}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: logs
  labels: {app.kubernetes.io/instance: "{{ .Release.Name }}"}
spec:
  selector:
    matchLabels: {app: logs}
  template:
    metadata:
      labels: {app: logs}
    spec:
      containers: [{name: server, image: "registry.example.com/shop:v1"}]
