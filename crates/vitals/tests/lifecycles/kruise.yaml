# Kruise, 07169cfac (after v1.9.0). From apis/apps/v1beta1/advancedcronjob_types.go and pkg/controller/advancedcronjob.
# The status never says how a run ended.
name: "AdvancedCronJob: before its first run"
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: AdvancedCronJob
  metadata: {name: shop, generation: 1}
  spec: {schedule: '0 * * * *'}
  status: {type: Job}
output: {state: Healthy}
---
name: "AdvancedCronJob: during a run"
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: AdvancedCronJob
  metadata: {name: shop, generation: 1}
  spec: {schedule: '0 * * * *'}
  status: {type: Job, lastScheduleTime: '2026-03-01T10:00:00Z', active: [{name: shop-1}]}
output: {state: Healthy}
---
# A judgement: a failed run looks the same.
name: "AdvancedCronJob: between runs"
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: AdvancedCronJob
  metadata: {name: shop, generation: 1}
  spec: {schedule: '0 * * * *'}
  status: {type: Job, lastScheduleTime: '2026-03-01T10:00:00Z'}
output: {state: Healthy}
---
name: "AdvancedCronJob: paused"
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: AdvancedCronJob
  metadata: {name: shop, generation: 2}
  spec: {schedule: '0 * * * *', paused: true}
  status: {type: BroadcastJob, lastScheduleTime: '2026-03-01T10:00:00Z'}
output: {state: Suspended}
