# promtool test rules fleet.test.yaml
#
# The query `starts` counts how many times each alert began to fire.
rule_files: [alerts.yaml]
evaluation_interval: 1m
group_eval_order: [vitals-fleet, vitals]

tests:
  - name: an application is named alike whether or not its target has a namespace
    interval: 1m
    input_series:
      - {series: 'vitals_build_info{job="operator", namespace="karmada-system"}', values: 1x10}
      - series: >-
          vitals_placement_not_healthy{job="operator", namespace="karmada-system", exported_namespace="shop",
          kind="Deployment.apps", name="web", cluster="east", state="Degraded"}
        values: 1x10
      - series: >-
          vitals_placement_not_healthy{job="operator", namespace="karmada-system",
          kind="Beacon.example.com", name="north", cluster="east", state="Missing"}
        values: 1x10
      - {series: 'vitals_build_info', values: 1x10}
      - series: >-
          vitals_placement_not_healthy{namespace="shop",
          kind="Deployment.apps", name="web", cluster="east", state="Degraded"}
        values: 1x10
      - series: >-
          vitals_placement_not_healthy{kind="Beacon.example.com", name="north", cluster="east", state="Missing"}
        values: 1x10
      # With honor_labels, the application's namespace replaces the target's.
      - {series: 'vitals_build_info{job="honoring", namespace="karmada-system"}', values: 1x10}
      - series: >-
          vitals_placement_not_healthy{job="honoring", namespace="shop",
          kind="Deployment.apps", name="web", cluster="east", state="Degraded"}
        values: 1x10
    alert_rule_test:
      - {alertname: VitalsApplicationDegraded, eval_time: 9m}
      - alertname: VitalsApplicationDegraded
        eval_time: 10m
        exp_alerts:
          - exp_labels: &web
              {severity: critical, kind: Deployment.apps, exported_namespace: shop, name: web, cluster: east}
            exp_annotations: &web-is-broken
              summary: Deployment.apps shop/web is Degraded or Missing in east.
              description: "`vitals explain Deployment.apps/web --namespace shop` gives the cause."
              runbook_url: docs/troubleshooting.md#an-application-is-broken
          - {exp_labels: {<<: *web, job: operator, namespace: karmada-system}, exp_annotations: *web-is-broken}
          - {exp_labels: {<<: *web, job: honoring, namespace: karmada-system}, exp_annotations: *web-is-broken}
          - exp_labels: &north {severity: critical, kind: Beacon.example.com, name: north, cluster: east}
            exp_annotations: &north-is-broken
              summary: Beacon.example.com north is Degraded or Missing in east.
              description: "`vitals explain Beacon.example.com/north` gives the cause."
              runbook_url: docs/troubleshooting.md#an-application-is-broken
          - {exp_labels: {<<: *north, job: operator, namespace: karmada-system}, exp_annotations: *north-is-broken}

  - name: an application pages once through a change of state and of leader, and clears on recovery
    interval: 1m
    input_series:
      - {series: 'vitals_build_info{instance="a"}', values: 1x19 stale}
      - {series: 'vitals_build_info{instance="b"}', values: 1x60}
      - {series: 'vitals_placement_not_healthy{instance="a", name="web", state="Degraded"}', values: 1x14 stale}
      - {series: 'vitals_placement_not_healthy{instance="a", name="web", state="Missing"}', values: _x15 1x4 stale}
      - {series: 'vitals_placement_not_healthy{instance="b", name="web", state="Missing"}', values: _x22 1x28 stale}
    promql_expr_test:
      - expr: &starts >-
          sum by (alertname, name, cluster) (count_over_time(
            (ALERTS{alertstate="firing", alertname!~"VitalsAbsent|VitalsNoLeader"}
            unless ALERTS{alertstate="firing"} offset 1m)[2h:1m]
          ))
        eval_time: 60m
        exp_samples: [{labels: '{alertname="VitalsApplicationDegraded", name="web"}', value: 1}]
      - {expr: 'ALERTS{name="web"}', eval_time: 54m, exp_samples: []}

  - name: a short failure, a rollout that ends, a long job, and Unknown or Suspended placements raise nothing
    interval: 1m
    input_series:
      - {series: vitals_build_info, values: 1x60}
      - {series: 'vitals_placement_not_healthy{name="blip", state="Degraded"}', values: 1x5 stale}
      - {series: 'vitals_placement_not_healthy{name="slow", state="Progressing"}', values: 1x25 stale}
      - {series: 'vitals_placement_not_healthy{name="train", kind="Job.batch", state="Progressing"}', values: 1x60}
      - {series: 'vitals_placement_not_healthy{name="silent", state="Unknown"}', values: 1x60}
      - {series: 'vitals_placement_not_healthy{name="paused", state="Suspended"}', values: 1x60}
      - {series: 'vitals_placement_states{cluster="deploying", state="Progressing"}', values: 50x15 stale}
      - series: 'vitals_placement_states{cluster="batch", kind="TFJob.kubeflow.org", state="Progressing"}'
        values: 50x60
      - {series: 'vitals_placement_states{cluster="quiet", state="Unknown"}', values: 50x60}
      - {series: 'vitals_placement_states{cluster="quiet", state="Suspended"}', values: 50x60}
      - {series: vitals_placement_not_healthy_overflow, values: 0x60}
    promql_expr_test:
      - {expr: *starts, eval_time: 60m, exp_samples: []}

  - name: a rollout is stuck, even if it fails now and then
    interval: 1m
    input_series:
      - {series: vitals_build_info, values: 1x30}
      - series: >-
          vitals_placement_not_healthy{kind="Deployment.apps", namespace="shop", name="web", cluster="east",
          state="Progressing"}
        values: 1x9 stale _x4 1x15
      - series: >-
          vitals_placement_not_healthy{kind="Deployment.apps", namespace="shop", name="web", cluster="east",
          state="Degraded"}
        values: _x10 1x4 stale
    alert_rule_test:
      - {alertname: VitalsRolloutStuck, eval_time: 29m}
      - alertname: VitalsRolloutStuck
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Deployment.apps, exported_namespace: shop, name: web, cluster: east}
            exp_annotations:
              summary: Deployment.apps shop/web has not become Healthy in east.
              description: "`vitals explain Deployment.apps/web --namespace shop` says what it waits for."
              runbook_url: docs/troubleshooting.md#a-rollout-is-stuck

  # East fails from 12m to 16m, has no leader at 30m and 31m, restarts from 40m, and is sound from 70m.
  - name: a bad cluster pages once, and hides neither another cluster's application nor one that had paged
    interval: 1m
    input_series:
      - {series: vitals_build_info, values: 1x90}
      - series: 'vitals_placement_states{cluster="east", state="Healthy"}'
        values: 39x11 38x3 10x13 stale _ 10x37 39x20
      - {series: 'vitals_placement_states{cluster="east", state="Degraded"}', values: 1x11 2x3 30x13 stale _ 30x7 1x50}
      - {series: 'vitals_placement_states{cluster="east", state="Progressing"}', values: _x40 29x29 stale}
      - {series: 'vitals_placement_not_healthy{cluster="east", name="older", state="Degraded"}', values: 1x90}
      - series: 'vitals_placement_not_healthy{cluster="east", name="first", state="Degraded"}'
        values: _x12 1x27 stale
      - series: 'vitals_placement_not_healthy{cluster="east", name="first", state="Progressing"}'
        values: _x40 1x29 stale
      - {series: 'vitals_placement_states{cluster="west", state="Degraded"}', values: _x25 1x65}
      - {series: 'vitals_placement_not_healthy{cluster="west", name="other", state="Degraded"}', values: _x25 1x65}
    promql_expr_test:
      - expr: *starts
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="VitalsClusterFailing", cluster="east"}', value: 1}
          - {labels: '{alertname="VitalsApplicationDegraded", cluster="east", name="older"}', value: 1}
          - {labels: '{alertname="VitalsApplicationDegraded", cluster="west", name="other"}', value: 1}
    alert_rule_test:
      - alertname: VitalsClusterFailing
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: east}
            exp_annotations:
              summary: 30 placements in east are failing or stuck.
              description: "`vitals status -A --unhealthy --cluster east` lists them."
              runbook_url: docs/troubleshooting.md#much-is-failing-in-one-cluster
      - {alertname: VitalsClusterFailing, eval_time: 73m}

  - name: a cluster that fails, restarts and fails again pages once
    interval: 1m
    input_series:
      - {series: 'vitals_placement_states{cluster="east", state="Degraded"}', values: 9x7 stale _x9 9x12}
      - {series: 'vitals_placement_states{cluster="east", state="Progressing"}', values: _x8 9x9 stale}
    promql_expr_test:
      - expr: *starts
        eval_time: 30m
        exp_samples: [{labels: '{alertname="VitalsClusterFailing", cluster="east"}', value: 1}]

  - name: a cluster whose rollouts all hang pages once, and an application that outlasts it pages then
    interval: 1m
    input_series:
      - {series: vitals_build_info, values: 1x70}
      - {series: 'vitals_placement_states{cluster="east", state="Progressing"}', values: 9x9 stale _ 9x33 1x24}
      - {series: 'vitals_placement_not_healthy{cluster="east", name="web", state="Progressing"}', values: 1x45 stale}
      - {series: 'vitals_placement_not_healthy{cluster="east", name="mail", state="Degraded"}', values: _x30 1x40}
    promql_expr_test:
      - expr: *starts
        eval_time: 55m
        exp_samples: [{labels: '{alertname="VitalsClusterFailing", cluster="east"}', value: 1}]
      - expr: *starts
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="VitalsClusterFailing", cluster="east"}', value: 1}
          - {labels: '{alertname="VitalsApplicationDegraded", cluster="east", name="mail"}', value: 1}

  - name: much is a fifth and at least five, and two leaders do not count double
    interval: 1m
    input_series:
      - {series: 'vitals_placement_states{cluster="small", state="Degraded", instance="a"}', values: 4x10}
      - {series: 'vitals_placement_states{cluster="small", state="Degraded", instance="b"}', values: 4x10}
      - {series: 'vitals_placement_states{cluster="large", state="Degraded"}', values: 19x10}
      - {series: 'vitals_placement_states{cluster="large", state="Healthy"}', values: 81x10}
      - {series: 'vitals_placement_states{cluster="bad", state="Degraded", kind="Pod"}', values: 3x10}
      - {series: 'vitals_placement_states{cluster="bad", state="Missing", kind="Service"}', values: 2x10}
      - {series: 'vitals_placement_states{cluster="bad", state="Healthy", kind="Pod"}', values: 20x10}
    promql_expr_test:
      - expr: *starts
        eval_time: 10m
        exp_samples: [{labels: '{alertname="VitalsClusterFailing", cluster="bad"}', value: 1}]

  - name: placements past the cap are reported
    interval: 1m
    input_series:
      - {series: 'vitals_placement_not_healthy_overflow{instance="a"}', values: 350x4 stale}
      - {series: 'vitals_placement_not_healthy_overflow{instance="b"}', values: _x7 350x3}
    alert_rule_test:
      - alertname: VitalsPlacementsUnnamed
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 350 placements that are not Healthy have no series, so no alert can name them.
              description: "`vitals status -A --unhealthy` lists them all."
              runbook_url: docs/troubleshooting.md#too-much-is-broken-to-name
