# Spotahome redis-operator 1.3.0-rc1 (632aa3da): api/redisfailover/v1/types.go, manifests/databases.spotahome.com_redisfailovers.yaml.
# The kind has no status, so this says only that it is applied.
name: "RedisFailover: applied"
operation: InterpretHealth
observedObj:
  apiVersion: databases.spotahome.com/v1
  kind: RedisFailover
  metadata: {name: shop, generation: 1}
  spec: {redis: {replicas: 3}, sentinel: {replicas: 3}}
output: {state: Healthy}
