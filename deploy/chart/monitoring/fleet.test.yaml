# promtool test rules fleet.test.yaml
#
# The query `starts` counts how many times each alert began to fire. A series first appears up to two minutes after its
# verdict, one for the scrape and one for the evaluation, so a page is in time if it comes a minute after that.
rule_files: [alerts.yaml]
evaluation_interval: 1m
group_eval_order: [vitals-fleet, vitals]

tests:
  - name: an application that is down pages after a minute, named alike whether or not its target has a namespace
    interval: 1m
    input_series:
      - {series: 'vitals_build_info{job="operator", namespace="karmada-system"}', values: 1x10}
      - series: >-
          vitals_placement_not_healthy{job="operator", namespace="karmada-system", exported_namespace="shop",
          kind="Deployment.apps", name="web", cluster="east", state="Degraded", serving="false", reason="OOMKilled"}
        values: 1x10
      - series: >-
          vitals_placement_not_healthy{job="operator", namespace="karmada-system", kind="Beacon.example.com",
          name="north", cluster="east", state="Missing", serving="false"}
        values: 1x10
      - {series: 'vitals_build_info', values: 1x10}
      - series: >-
          vitals_placement_not_healthy{namespace="shop", kind="Deployment.apps", name="web", cluster="east",
          state="Degraded", serving="false", reason="CrashLoopBackOff"}
        values: 1x10
      - series: >-
          vitals_placement_not_healthy{kind="Beacon.example.com", name="north", cluster="east", state="Missing",
          serving="false"}
        values: 1x10
      # With honor_labels, the application's namespace replaces the target's.
      - {series: 'vitals_build_info{job="honoring", namespace="karmada-system"}', values: 1x10}
      - series: >-
          vitals_placement_not_healthy{job="honoring", namespace="shop", kind="Deployment.apps", name="web",
          cluster="east", state="Degraded", serving="false", reason="CrashLoopBackOff"}
        values: 1x10
    alert_rule_test:
      - {alertname: VitalsApplicationDegraded, eval_time: 0m}
      - alertname: VitalsApplicationDegraded
        eval_time: 1m
        exp_alerts:
          - exp_labels: &web
              {severity: critical, kind: Deployment.apps, exported_namespace: shop, name: web, cluster: east}
            exp_annotations: &web-crashes
              summary: "Deployment.apps shop/web is down in east: CrashLoopBackOff."
              reason: CrashLoopBackOff
              description: "`vitals explain Deployment.apps/web --namespace shop` gives the cause."
              runbook_url: docs/troubleshooting.md#an-application-is-broken
          - exp_labels: {<<: *web, job: operator, namespace: karmada-system}
            exp_annotations: &web-lacks-memory
              summary: "Deployment.apps shop/web is down in east: OOMKilled."
              reason: OOMKilled
              description: "`vitals explain Deployment.apps/web --namespace shop` gives the cause."
              runbook_url: docs/troubleshooting.md#an-application-is-broken
          - {exp_labels: {<<: *web, job: honoring, namespace: karmada-system}, exp_annotations: *web-crashes}
          - exp_labels: &north {severity: critical, kind: Beacon.example.com, name: north, cluster: east}
            exp_annotations: &north-is-missing
              summary: "Beacon.example.com north is down in east: Missing."
              reason: Missing
              description: "`vitals explain Beacon.example.com/north` gives the cause."
              runbook_url: docs/troubleshooting.md#an-application-is-broken
          - {exp_labels: {<<: *north, job: operator, namespace: karmada-system}, exp_annotations: *north-is-missing}

  - name: an alert has its application as a label, and in a command only if that is plain text
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x10}
      - series: >-
          vitals_placement_not_healthy{namespace="shop", kind="Deployment.apps", name="web", app="storefront",
          cluster="east", state="Degraded", serving="false", reason="CrashLoopBackOff"}
        values: 1x10
      - {series: 'vitals_build_info{job="hostile"}', values: 1x10}
      - series: >-
          vitals_placement_not_healthy{job="hostile", namespace="shop", kind="Deployment.apps", name="web",
          app="$(reboot) {{ . }}", cluster="east", state="Degraded", serving="false", reason="CrashLoopBackOff"}
        values: 1x10
    alert_rule_test:
      - alertname: VitalsApplicationDegraded
        eval_time: 1m
        exp_alerts:
          - exp_labels: {<<: *web, app: storefront}
            exp_annotations:
              summary: "Deployment.apps shop/web is down in east: CrashLoopBackOff."
              reason: CrashLoopBackOff
              description: >-
                `vitals explain Deployment.apps/web --namespace shop` gives the cause.
                `vitals explain --app storefront --namespace shop` shows its whole application.
              runbook_url: docs/troubleshooting.md#an-application-is-broken
          - {exp_labels: {<<: *web, job: hostile, app: "$(reboot) {{ . }}"}, exp_annotations: *web-crashes}

  - name: an application pages once through a change of reason, of state and of leader, and clears on recovery
    interval: 1m
    input_series:
      - {series: 'vitals_build_info{instance="a"}', values: 1x19 stale}
      - {series: 'vitals_build_info{instance="b"}', values: 1x60}
      - series: >-
          vitals_placement_not_healthy{instance="a", kind="Deployment.apps", namespace="shop", name="web",
          cluster="east", state="Degraded", serving="false", reason="CrashLoopBackOff"}
        values: 1 stale _x13 1x4 stale
      - series: >-
          vitals_placement_not_healthy{instance="a", kind="Deployment.apps", namespace="shop", name="web",
          cluster="east", state="Degraded", serving="false", reason="OOMKilled"}
        values: _ 1x13 stale
      - series: >-
          vitals_placement_not_healthy{instance="b", kind="Deployment.apps", namespace="shop", name="web",
          cluster="east", state="Missing", serving="false"}
        values: _x22 1x28 stale
    promql_expr_test:
      - expr: &starts >-
          sum by (alertname, name, cluster) (count_over_time(
            (ALERTS{alertstate="firing", alertname!~"VitalsAbsent|VitalsNoLeader"}
            unless ALERTS{alertstate="firing"} offset 1m)[2h:1m]
          ))
        eval_time: 60m
        exp_samples: [{labels: '{alertname="VitalsApplicationDegraded", name="web", cluster="east"}', value: 1}]
    alert_rule_test:
      - alertname: VitalsApplicationDegraded
        eval_time: 1m
        exp_alerts: [{exp_labels: *web, exp_annotations: *web-lacks-memory}]
      - alertname: VitalsApplicationDegraded
        eval_time: 15m
        exp_alerts: [{exp_labels: *web, exp_annotations: *web-crashes}]
      # No pod leads.
      - alertname: VitalsApplicationDegraded
        eval_time: 21m
        exp_alerts: [{exp_labels: *web, exp_annotations: *web-crashes}]
      - {alertname: VitalsApplicationDegraded, eval_time: 54m}

  - name: a change of leader starts no wait again
    interval: 1m
    input_series:
      - {series: 'vitals_build_info{instance="a"}', values: 1x60}
      - {series: 'vitals_build_info{instance="b"}', values: 1x60}
      - series: 'vitals_placement_not_healthy{instance="a", name="down", state="Degraded", serving="false"}'
        values: _x27 1 stale
      - series: 'vitals_placement_not_healthy{instance="b", name="down", state="Degraded", serving="false"}'
        values: _x30 1x9
      - series: 'vitals_placement_not_healthy{instance="a", name="serving", state="Degraded", serving="true"}'
        values: _x25 1x2 stale
      - series: 'vitals_placement_not_healthy{instance="b", name="serving", state="Degraded", serving="true"}'
        values: _x30 1x9
      - {series: 'vitals_placement_not_healthy{instance="a", name="stuck", state="Progressing"}', values: 1x27 stale}
      - {series: 'vitals_placement_not_healthy{instance="b", name="stuck", state="Progressing"}', values: _x30 1x9}
      - series: 'vitals_placement_since_timestamp_seconds{instance="a", name="stuck", state="Progressing"}'
        values: 0x27 stale
      - series: 'vitals_placement_since_timestamp_seconds{instance="b", name="stuck", state="Progressing"}'
        values: _x30 0x9
    promql_expr_test:
      - {expr: *starts, eval_time: 29m, exp_samples: []}
      - expr: *starts
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="VitalsApplicationDegraded", name="down"}', value: 1}
          - {labels: '{alertname="VitalsApplicationImpaired", name="serving"}', value: 1}
          - {labels: '{alertname="VitalsRolloutStuck", name="stuck"}', value: 1}

  - name: an application that keeps going down pages once
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x30}
      - series: 'vitals_placement_not_healthy{name="web", state="Degraded", serving="false"}'
        values: 1 stale 1 stale 1 stale _ 1 stale 1 stale
    promql_expr_test:
      - expr: *starts
        eval_time: 2m
        exp_samples: [{labels: '{alertname="VitalsApplicationDegraded", name="web"}', value: 1}]
      - expr: *starts
        eval_time: 30m
        exp_samples: [{labels: '{alertname="VitalsApplicationDegraded", name="web"}', value: 1}]

  - name: an application that serves is a warning, and pages once it stops serving
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x40}
      - series: >-
          vitals_placement_not_healthy{kind="Deployment.apps", namespace="shop", name="web", cluster="east",
          state="Degraded", serving="true", reason="FailedCreate"}
        values: 1x2 stale
      - series: >-
          vitals_placement_not_healthy{kind="Deployment.apps", namespace="shop", name="web", cluster="east",
          state="Degraded", serving="true", reason="ImagePullBackOff"}
        values: _x3 1x26 stale
      - series: >-
          vitals_placement_not_healthy{kind="Deployment.apps", namespace="shop", name="web", cluster="east",
          state="Degraded", serving="false", reason="CrashLoopBackOff"}
        values: _x30 1x10
    promql_expr_test:
      - {expr: *starts, eval_time: 4m, exp_samples: []}
      - expr: *starts
        eval_time: 30m
        exp_samples: [{labels: '{alertname="VitalsApplicationImpaired", name="web", cluster="east"}', value: 1}]
    alert_rule_test:
      - alertname: VitalsApplicationImpaired
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Deployment.apps, exported_namespace: shop, name: web, cluster: east}
            exp_annotations:
              summary: "Deployment.apps shop/web is Degraded in east, but still serves: ImagePullBackOff."
              reason: ImagePullBackOff
              description: "`vitals explain Deployment.apps/web --namespace shop` gives the cause."
              runbook_url: docs/troubleshooting.md#an-application-is-broken
      - alertname: VitalsApplicationDegraded
        eval_time: 31m
        exp_alerts: [{exp_labels: *web, exp_annotations: *web-crashes}]
      - {alertname: VitalsApplicationImpaired, eval_time: 33m}

  - name: a template in no cluster pages, and one that cannot be scheduled anew but serves is a warning
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x10}
      - series: >-
          vitals_placement_not_healthy{kind="Deployment.apps", namespace="shop", name="web", state="Degraded",
          serving="false", reason="NoCluster"}
        values: 1x10
      - series: >-
          vitals_placement_not_healthy{kind="Deployment.apps", namespace="shop", name="cart", state="Degraded",
          serving="false", reason="NotScheduled"}
        values: 1x10
      - series: >-
          vitals_placement_not_healthy{kind="Deployment.apps", namespace="shop", name="mail", state="Degraded",
          serving="true", reason="NotScheduled"}
        values: 1x10
      - {series: 'vitals_placements_down{kind="Deployment.apps"}', values: 9x10}
    alert_rule_test:
      - alertname: VitalsApplicationDegraded
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, kind: Deployment.apps, exported_namespace: shop, name: web}
            exp_annotations:
              summary: Deployment.apps shop/web is in no cluster.
              reason: NoCluster
              description: "`vitals explain Deployment.apps/web --namespace shop` gives the cause."
              runbook_url: docs/troubleshooting.md#an-application-is-broken
          - exp_labels: {severity: critical, kind: Deployment.apps, exported_namespace: shop, name: cart}
            exp_annotations:
              summary: "Deployment.apps shop/cart is down: NotScheduled."
              reason: NotScheduled
              description: "`vitals explain Deployment.apps/cart --namespace shop` gives the cause."
              runbook_url: docs/troubleshooting.md#an-application-is-broken
      - alertname: VitalsApplicationImpaired
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Deployment.apps, exported_namespace: shop, name: mail}
            exp_annotations:
              summary: "Deployment.apps shop/mail is Degraded, but still serves: NotScheduled."
              reason: NotScheduled
              description: "`vitals explain Deployment.apps/mail --namespace shop` gives the cause."
              runbook_url: docs/troubleshooting.md#an-application-is-broken
      - {alertname: VitalsClusterFailing, eval_time: 10m}

  - name: a blip, a slow rolling update, a scale-up, a Job that retries, Unknown and Suspended raise nothing
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x60}
      - series: 'vitals_placement_not_healthy{name="blip", cluster="blinking", state="Degraded", serving="false"}'
        values: 1 stale
      - {series: 'vitals_placement_states{cluster="blinking", state="Degraded"}', values: 50 stale}
      - {series: 'vitals_placements_down{cluster="blinking"}', values: 50 0x59}
      # It began 50 s before the first sample, so the last one is 10 s short of the limit.
      - {series: 'vitals_placement_not_healthy{name="slow", state="Progressing", serving="true"}', values: _ 1x29 stale}
      - {series: 'vitals_placement_since_timestamp_seconds{name="slow", state="Progressing"}', values: _ 10x29 stale}
      - series: >-
          vitals_placement_not_healthy{name="growing", state="Progressing", serving="true", reason="Unschedulable"}
        values: 1x4 stale
      - {series: 'vitals_placement_since_timestamp_seconds{name="growing", state="Progressing"}', values: 0x4 stale}
      - series: 'vitals_placement_not_healthy{name="from-zero", state="Progressing", serving="false"}'
        values: 1x4 stale
      - {series: 'vitals_placement_since_timestamp_seconds{name="from-zero", state="Progressing"}', values: 0x4 stale}
      - series: 'vitals_placement_not_healthy{name="retrying", kind="Job.batch", state="Progressing", serving="false"}'
        values: 1x60
      - series: 'vitals_placement_since_timestamp_seconds{name="retrying", kind="Job.batch", state="Progressing"}'
        values: 0x60
      - {series: 'vitals_placement_not_healthy{name="silent", state="Unknown", serving="false"}', values: 1x60}
      - {series: 'vitals_placement_since_timestamp_seconds{name="silent", state="Unknown"}', values: 0x60}
      - {series: 'vitals_placement_not_healthy{name="paused", state="Suspended", serving="false"}', values: 1x60}
      - {series: 'vitals_placement_since_timestamp_seconds{name="paused", state="Suspended"}', values: 0x60}
      - {series: 'vitals_placement_states{cluster="deploying", state="Progressing"}', values: 50x29 stale}
      - series: 'vitals_placement_states{cluster="batch", kind="TFJob.kubeflow.org", state="Progressing"}'
        values: 50x60
      - {series: 'vitals_placement_states{cluster="quiet", state="Unknown"}', values: 50x60}
      - {series: 'vitals_placement_states{cluster="quiet", state="Suspended"}', values: 50x60}
      - {series: 'vitals_placement_not_healthy_overflow', values: 0x60}
    promql_expr_test:
      - {expr: *starts, eval_time: 60m, exp_samples: []}

  # The last sample is at 29m 45s, and is still the latest at 30m.
  - name: a rollout that ends between a scrape and an evaluation is not stuck
    interval: 105s
    input_series:
      - {series: 'vitals_build_info', values: 1x25}
      - {series: 'vitals_placement_not_healthy{name="web", state="Progressing"}', values: 1x17 stale}
      - {series: 'vitals_placement_since_timestamp_seconds{name="web", state="Progressing"}', values: 0x17 stale}
    promql_expr_test:
      - {expr: *starts, eval_time: 40m, exp_samples: []}

  # One evaluation in every 150 s sees Progressing, for 40 minutes.
  - name: routine scaling raises nothing, in one application or in most of a cluster at once
    interval: 30s
    input_series:
      - {series: 'vitals_build_info', values: 1x80}
      - series: 'vitals_placement_not_healthy{cluster="west", name="web", state="Progressing"}'
        values: &scaling >-
          1 1 stale _ _ 1 1 stale _ _ 1 1 stale _ _ 1 1 stale _ _ 1 1 stale _ _ 1 1 stale _ _ 1 1 stale _ _ 1 1 stale _
          _ 1 1 stale _ _ 1 1 stale _ _ 1 1 stale _ _ 1 1 stale _ _ 1 1 stale _ _ 1 1 stale _ _ 1 1 stale _ _ 1 1 stale
          _ _
      - series: 'vitals_placement_since_timestamp_seconds{cluster="west", name="web", state="Progressing"}'
        values: &since >-
          0x1 stale _ _ 150x1 stale _ _ 300x1 stale _ _ 450x1 stale _ _ 600x1 stale _ _ 750x1 stale _ _ 900x1 stale _ _
          1050x1 stale _ _ 1200x1 stale _ _ 1350x1 stale _ _ 1500x1 stale _ _ 1650x1 stale _ _ 1800x1 stale _ _ 1950x1
          stale _ _ 2100x1 stale _ _ 2250x1 stale _ _
      - {series: 'vitals_placement_not_healthy{cluster="east", name="a", state="Progressing"}', values: *scaling}
      - series: 'vitals_placement_since_timestamp_seconds{cluster="east", name="a", state="Progressing"}'
        values: *since
      - {series: 'vitals_placement_not_healthy{cluster="east", name="b", state="Progressing"}', values: *scaling}
      - series: 'vitals_placement_since_timestamp_seconds{cluster="east", name="b", state="Progressing"}'
        values: *since
      - {series: 'vitals_placement_not_healthy{cluster="east", name="c", state="Progressing"}', values: *scaling}
      - series: 'vitals_placement_since_timestamp_seconds{cluster="east", name="c", state="Progressing"}'
        values: *since
      - {series: 'vitals_placement_not_healthy{cluster="east", name="d", state="Progressing"}', values: *scaling}
      - series: 'vitals_placement_since_timestamp_seconds{cluster="east", name="d", state="Progressing"}'
        values: *since
      - {series: 'vitals_placement_not_healthy{cluster="east", name="e", state="Progressing"}', values: *scaling}
      - series: 'vitals_placement_since_timestamp_seconds{cluster="east", name="e", state="Progressing"}'
        values: *since
      - series: 'vitals_placement_states{cluster="east", state="Progressing"}'
        values: >-
          5 5 stale _ _ 5 5 stale _ _ 5 5 stale _ _ 5 5 stale _ _ 5 5 stale _ _ 5 5 stale _ _ 5 5 stale _ _ 5 5 stale _
          _ 5 5 stale _ _ 5 5 stale _ _ 5 5 stale _ _ 5 5 stale _ _ 5 5 stale _ _ 5 5 stale _ _ 5 5 stale _ _ 5 5 stale
          _ _
    promql_expr_test:
      - {expr: *starts, eval_time: 40m, exp_samples: []}

  - name: scaling that every scrape happens to catch raises nothing
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x40}
      - {series: 'vitals_placement_not_healthy{cluster="east", name="web", state="Progressing"}', values: 1x40}
      - series: 'vitals_placement_since_timestamp_seconds{cluster="east", name="web", state="Progressing"}'
        values: 0+60x40
      - {series: 'vitals_placement_states{cluster="east", state="Progressing"}', values: 9x40}
    promql_expr_test:
      - {expr: *starts, eval_time: 40m, exp_samples: []}

  - name: a rollout is stuck after 30 minutes without a break, whatever its reason, and warns once
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x60}
      - {series: 'vitals_build_info{job="operator", namespace="karmada-system"}', values: 1x60}
      - series: >-
          vitals_placement_not_healthy{kind="Deployment.apps", namespace="shop", name="web", cluster="east",
          state="Progressing"}
        values: 1x19 stale
      - series: >-
          vitals_placement_not_healthy{kind="Deployment.apps", namespace="shop", name="web", cluster="east",
          state="Progressing", reason="FailedMount"}
        values: _x20 1x14 stale _ 1x9 stale
      - series: >-
          vitals_placement_since_timestamp_seconds{kind="Deployment.apps", namespace="shop", name="web", cluster="east",
          state="Progressing"}
        values: 0x34 stale _ 0x9 stale
      # It has a break at 10m, between two scrapes.
      - series: >-
          vitals_placement_not_healthy{job="operator", namespace="karmada-system", exported_namespace="shop",
          kind="Deployment.apps", name="mail", cluster="east", state="Progressing"}
        values: 1x60
      - series: >-
          vitals_placement_since_timestamp_seconds{job="operator", namespace="karmada-system",
          exported_namespace="shop", kind="Deployment.apps", name="mail", cluster="east", state="Progressing"}
        values: 0x9 600x50
    promql_expr_test:
      - {expr: *starts, eval_time: 29m, exp_samples: []}
      - expr: *starts
        eval_time: 39m
        exp_samples: [{labels: '{alertname="VitalsRolloutStuck", name="web", cluster="east"}', value: 1}]
      - expr: *starts
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="VitalsRolloutStuck", name="web", cluster="east"}', value: 1}
          - {labels: '{alertname="VitalsRolloutStuck", name="mail", cluster="east"}', value: 1}
    alert_rule_test:
      - alertname: VitalsRolloutStuck
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Deployment.apps, exported_namespace: shop, name: web, cluster: east}
            exp_annotations:
              summary: "Deployment.apps shop/web has been Progressing in east for 30 minutes or more: FailedMount."
              reason: FailedMount
              description: "`vitals explain Deployment.apps/web --namespace shop` says what it waits for."
              runbook_url: docs/troubleshooting.md#a-rollout-is-stuck
      - alertname: VitalsRolloutStuck
        eval_time: 50m
        exp_alerts:
          - exp_labels:
              severity: warning
              job: operator
              namespace: karmada-system
              kind: Deployment.apps
              exported_namespace: shop
              name: mail
              cluster: east
            exp_annotations:
              summary: Deployment.apps shop/mail has been Progressing in east for 30 minutes or more.
              reason: Progressing
              description: "`vitals explain Deployment.apps/mail --namespace shop` says what it waits for."
              runbook_url: docs/troubleshooting.md#a-rollout-is-stuck

  - name: a cluster that goes down pages in the time that its first application would have, and in its place
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x20}
      - {series: 'vitals_placement_states{cluster="east", state="Degraded"}', values: 1 30x19}
      - {series: 'vitals_placements_down{cluster="east"}', values: 1 30x19}
      - series: 'vitals_placement_not_healthy{cluster="east", name="first", state="Degraded", serving="false"}'
        values: 1x20
      - series: 'vitals_placement_not_healthy{cluster="east", name="second", state="Degraded", serving="false"}'
        values: _ 1x19
    promql_expr_test:
      - {expr: *starts, eval_time: 0m, exp_samples: []}
      - expr: *starts
        eval_time: 20m
        exp_samples: [{labels: '{alertname="VitalsClusterFailing", cluster="east"}', value: 1}]
    alert_rule_test:
      - alertname: VitalsClusterFailing
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: east}
            exp_annotations:
              summary: 30 placements in east are down.
              description: "`vitals status -A --unhealthy --cluster east` lists them."
              runbook_url: docs/troubleshooting.md#much-is-failing-in-one-cluster

  # East is down from 15m, has no leader at 30m and 31m, restarts from 40m, and is sound from 50m.
  - name: a bad cluster pages once, and hides neither another cluster's application nor one that had paged
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x70}
      - {series: 'vitals_placement_states{cluster="east", state="Healthy"}', values: 39x14 10x14 stale _ 10x17 39x20}
      - {series: 'vitals_placement_states{cluster="east", state="Degraded"}', values: 1x14 30x14 stale _ 30x7 1x30}
      - {series: 'vitals_placements_down{cluster="east"}', values: 1x14 30x14 stale _ 30x7 1x30}
      - {series: 'vitals_placement_states{cluster="east", state="Progressing"}', values: _x40 29x9 stale}
      - series: 'vitals_placement_not_healthy{cluster="east", name="older", state="Degraded", serving="false"}'
        values: 1x29 stale _ 1x38
      - series: 'vitals_placement_not_healthy{cluster="east", name="first", state="Degraded", serving="false"}'
        values: _x15 1x14 stale _ 1x7 stale
      - series: 'vitals_placement_not_healthy{cluster="east", name="first", state="Progressing"}'
        values: _x40 1x9 stale
      - {series: 'vitals_placement_states{cluster="west", state="Degraded"}', values: _x25 1x45}
      - {series: 'vitals_placements_down{cluster="west"}', values: _x25 1x45}
      - series: 'vitals_placement_not_healthy{cluster="west", name="other", state="Degraded", serving="false"}'
        values: _x25 1x45
    promql_expr_test:
      - expr: *starts
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="VitalsClusterFailing", cluster="east"}', value: 1}
          - {labels: '{alertname="VitalsApplicationDegraded", cluster="east", name="older"}', value: 1}
          - {labels: '{alertname="VitalsApplicationDegraded", cluster="west", name="other"}', value: 1}
    alert_rule_test:
      - {alertname: VitalsClusterFailing, eval_time: 53m}

  - name: a cluster that fails, restarts and fails again pages once
    interval: 1m
    input_series:
      - {series: 'vitals_placement_states{cluster="east", state="Degraded"}', values: 9x7 stale _x9 9x12}
      - {series: 'vitals_placements_down{cluster="east"}', values: 9x7 0x9 9x12}
      - {series: 'vitals_placement_states{cluster="east", state="Progressing"}', values: _x8 9x9 stale}
    promql_expr_test:
      - expr: *starts
        eval_time: 30m
        exp_samples: [{labels: '{alertname="VitalsClusterFailing", cluster="east"}', value: 1}]

  - name: rollouts do not keep a cluster's page open, and an application that outlasts it pages then
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x30}
      - {series: 'vitals_placement_states{cluster="east", state="Degraded"}', values: 9x4 1x25}
      - {series: 'vitals_placements_down{cluster="east"}', values: 9x4 1x25}
      - {series: 'vitals_placement_states{cluster="east", state="Progressing"}', values: _x5 8x25}
      - series: 'vitals_placement_not_healthy{cluster="east", name="mail", state="Degraded", serving="false"}'
        values: 1x30
    promql_expr_test:
      - expr: *starts
        eval_time: 18m
        exp_samples: [{labels: '{alertname="VitalsClusterFailing", cluster="east"}', value: 1}]
      - expr: *starts
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="VitalsClusterFailing", cluster="east"}', value: 1}
          - {labels: '{alertname="VitalsApplicationDegraded", cluster="east", name="mail"}', value: 1}
    alert_rule_test:
      - {alertname: VitalsClusterFailing, eval_time: 20m}

  - name: a cluster where much is Degraded but serves warns once, and hides no application that is down
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x30}
      - {series: 'vitals_placement_states{cluster="east", state="Degraded"}', values: 1x2 30x27}
      - {series: 'vitals_placements_down{cluster="east"}', values: 0x19 1x10}
      - series: 'vitals_placement_not_healthy{cluster="east", name="web", state="Degraded", serving="true"}'
        values: 1x30
      - series: 'vitals_placement_not_healthy{cluster="east", name="mail", state="Degraded", serving="true"}'
        values: _x3 1x16 stale
      - series: 'vitals_placement_not_healthy{cluster="east", name="mail", state="Degraded", serving="false"}'
        values: _x20 1x10
    promql_expr_test:
      - expr: *starts
        eval_time: 21m
        exp_samples:
          - {labels: '{alertname="VitalsClusterImpaired", cluster="east"}', value: 1}
          - {labels: '{alertname="VitalsApplicationDegraded", cluster="east", name="mail"}', value: 1}
      - expr: *starts
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="VitalsClusterImpaired", cluster="east"}', value: 1}
          - {labels: '{alertname="VitalsApplicationDegraded", cluster="east", name="mail"}', value: 1}
    alert_rule_test:
      - alertname: VitalsClusterImpaired
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: east}
            exp_annotations:
              summary: 30 placements in east are failing or stuck.
              description: "`vitals status -A --unhealthy --cluster east` lists them."
              runbook_url: docs/troubleshooting.md#much-is-failing-in-one-cluster

  - name: a cluster whose rollouts all hang warns once, though they began apart
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x50}
      - {series: 'vitals_placement_states{cluster="east", state="Progressing"}', values: 1x2 5x47}
      - {series: 'vitals_placement_not_healthy{cluster="east", name="a", state="Progressing"}', values: 1x50}
      - series: 'vitals_placement_since_timestamp_seconds{cluster="east", name="a", state="Progressing"}'
        values: 0x50
      - {series: 'vitals_placement_not_healthy{cluster="east", name="b", state="Progressing"}', values: _x3 1x47}
      - series: 'vitals_placement_since_timestamp_seconds{cluster="east", name="b", state="Progressing"}'
        values: _x3 180x47
      - {series: 'vitals_placement_not_healthy{cluster="east", name="c", state="Progressing"}', values: _x3 1x47}
      - series: 'vitals_placement_since_timestamp_seconds{cluster="east", name="c", state="Progressing"}'
        values: _x3 180x47
      - {series: 'vitals_placement_not_healthy{cluster="east", name="d", state="Progressing"}', values: _x3 1x47}
      - series: 'vitals_placement_since_timestamp_seconds{cluster="east", name="d", state="Progressing"}'
        values: _x3 180x47
      - {series: 'vitals_placement_not_healthy{cluster="east", name="e", state="Progressing"}', values: _x3 1x47}
      - series: 'vitals_placement_since_timestamp_seconds{cluster="east", name="e", state="Progressing"}'
        values: _x3 180x47
    promql_expr_test:
      - {expr: *starts, eval_time: 37m, exp_samples: []}
      - expr: *starts
        eval_time: 50m
        exp_samples: [{labels: '{alertname="VitalsClusterImpaired", cluster="east"}', value: 1}]

  - name: much is a fifth and at least five, and two leaders do not count double
    interval: 1m
    input_series:
      - {series: 'vitals_placement_states{cluster="small", instance="a", state="Degraded"}', values: 4x10}
      - {series: 'vitals_placements_down{cluster="small", instance="a"}', values: 4x10}
      - {series: 'vitals_placement_states{cluster="small", instance="b", state="Degraded"}', values: 4x10}
      - {series: 'vitals_placements_down{cluster="small", instance="b"}', values: 4x10}
      - {series: 'vitals_placement_states{cluster="large", state="Degraded"}', values: 19x10}
      - {series: 'vitals_placements_down{cluster="large"}', values: 19x10}
      - {series: 'vitals_placement_states{cluster="bad", kind="Pod", state="Degraded"}', values: 3x10}
      - {series: 'vitals_placements_down{cluster="bad", kind="Pod"}', values: 3x10}
      - {series: 'vitals_placement_states{cluster="bad", kind="Service", state="Missing"}', values: 2x10}
      - {series: 'vitals_placements_down{cluster="bad", kind="Service"}', values: 2x10}
      - {series: 'vitals_placement_states{cluster="large", state="Healthy"}', values: 81x10}
      - {series: 'vitals_placement_states{cluster="bad", kind="Pod", state="Healthy"}', values: 20x10}
    promql_expr_test:
      - expr: *starts
        eval_time: 10m
        exp_samples: [{labels: '{alertname="VitalsClusterFailing", cluster="bad"}', value: 1}]

  - name: a release that does not say what serves still pages, and once for a cluster
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x10}
      - {series: 'vitals_placement_not_healthy{cluster="west", name="web", state="Degraded"}', values: 1x10}
      - {series: 'vitals_placement_states{cluster="east", state="Degraded"}', values: 5x10}
      - {series: 'vitals_placement_not_healthy{cluster="east", name="a", state="Degraded"}', values: 1x10}
      - {series: 'vitals_placement_not_healthy{cluster="east", name="b", state="Degraded"}', values: 1x10}
      - {series: 'vitals_placement_not_healthy{cluster="east", name="c", state="Degraded"}', values: 1x10}
      - {series: 'vitals_placement_not_healthy{cluster="east", name="d", state="Degraded"}', values: 1x10}
      - {series: 'vitals_placement_not_healthy{cluster="east", name="e", state="Degraded"}', values: 1x10}
    promql_expr_test:
      - expr: *starts
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="VitalsClusterFailing", cluster="east"}', value: 1}
          - {labels: '{alertname="VitalsApplicationDegraded", cluster="west", name="web"}', value: 1}

  - name: the recorded series that name a placement or count a cluster tell neither reason nor serving
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: '1'}
      - series: >-
          vitals_placement_not_healthy{cluster="east", name="web", state="Degraded", serving="true",
          reason="FailedCreate"}
        values: 1
      - {series: 'vitals_placement_states{cluster="east", state="Degraded"}', values: '5'}
      - {series: 'vitals_placement_states{cluster="east", state="Progressing"}', values: '2'}
    promql_expr_test:
      - expr: vitals:placement_not_healthy
        exp_samples: [{labels: 'vitals:placement_not_healthy{cluster="east", name="web", state="Degraded"}', value: 1}]
      - expr: vitals:cluster_failed
        exp_samples: [{labels: 'vitals:cluster_failed{cluster="east"}', value: 5}]
      - expr: vitals:cluster_failed_or_progressing
        exp_samples: [{labels: 'vitals:cluster_failed_or_progressing{cluster="east"}', value: 7}]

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

  - name: a member that is down pages once, through a change of leader and whatever else its outage brings
    interval: 1m
    input_series:
      - {series: 'vitals_build_info{instance="a"}', values: 1x90}
      - {series: 'vitals_build_info{instance="b"}', values: 1x90}
      - {series: 'vitals_leader{instance="a"}', values: 1x19 0x70}
      - {series: 'vitals_leader{instance="b"}', values: 0x21 1x68}
      - {series: 'vitals_member_reachable{instance="a", cluster="east"}', values: 0x59 1x30}
      - {series: 'vitals_member_reachable{instance="b", cluster="east"}', values: 0x59 1x30}
      - {series: 'vitals_placements_unseen{instance="a", cluster="east"}', values: 0 0 3000x17 stale}
      - {series: 'vitals_placements_unseen{instance="b", cluster="east"}', values: _x22 3000x37 0x30}
      - {series: 'vitals_placement_not_healthy_overflow{instance="a"}', values: 0 0 1900x17 stale}
      - {series: 'vitals_placement_not_healthy_overflow{instance="b"}', values: _x22 1900x37 0x30}
      - {series: 'vitals_stale_objects{kind="Deployment.apps"}', values: 3900x59 0x30}
      # Karmada cannot apply the Works of what is deployed meanwhile, and takes a moment to try them again.
      - {series: 'vitals_placement_states{cluster="east", state="Degraded"}', values: _x5 900x56 stale}
      - {series: 'vitals_placements_down{cluster="east"}', values: _x5 800x56 stale}
      - series: 'vitals_placement_not_healthy{instance="b", name="new", cluster="east", state="Degraded", serving="false"}'
        values: _x25 1x36 stale
      - series: 'vitals_placement_not_healthy{instance="b", name="edited", cluster="east", state="Degraded", serving="true"}'
        values: _x25 1x36 stale
      - series: 'vitals_placement_not_healthy{instance="b", name="waiting", cluster="east", state="Progressing"}'
        values: _x22 1x39 stale
      - series: 'vitals_placement_since_timestamp_seconds{instance="b", name="waiting", cluster="east", state="Progressing"}'
        values: _x22 0x39 stale
    promql_expr_test:
      - expr: &all-starts >-
          sum by (alertname, job, name, cluster) (count_over_time(
            (ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[2h:1m]
          ))
        eval_time: 90m
        exp_samples: [{labels: '{alertname="VitalsClusterUnseen", cluster="east"}', value: 1}]
    alert_rule_test:
      - {alertname: VitalsClusterUnseen, eval_time: 1m}
      - alertname: VitalsClusterUnseen
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: east}
            exp_annotations:
              summary: Vitals cannot see east, so 3000 placements there are Unknown.
              description: The member or its agent is down or cut off. The Events on the Cluster give the cause.
              runbook_url: docs/troubleshooting.md#a-cluster-is-unseen
      - {alertname: VitalsClusterUnseen, eval_time: 63m}

  - name: an agent that is dead, cut off or without its member pages once, for its cluster
    interval: 1m
    input_series:
      - {series: 'vitals_build_info{job="run"}', values: 1x40}
      - {series: 'vitals_leader{job="run"}', values: 1x40}
      - {series: 'vitals_placement_not_healthy_overflow{job="run"}', values: 0x40}
      - {series: 'vitals_member_agent_present{job="run", cluster="east"}', values: 1x4 0x35}
      - {series: 'vitals_placements_unseen{job="run", cluster="east"}', values: 0x6 20x33}
      - {series: 'vitals_build_info{job="dead"}', values: 1x4 stale}
      - {series: 'vitals_leader{job="dead"}', values: 1x4 stale}
      - {series: 'vitals_member_reachable{job="dead", cluster="east"}', values: 1x4 stale}
      - {series: 'vitals_member_agent_present{job="run", cluster="west"}', values: 1x4 0x35}
      - {series: 'vitals_placements_unseen{job="run", cluster="west"}', values: 0x6 20x33}
      - {series: 'vitals_build_info{job="cut-off"}', values: 1x40}
      - {series: 'vitals_leader{job="cut-off"}', values: 1x4 0x35}
      - {series: 'vitals_control_plane_reachable{job="cut-off"}', values: 1x4 0x35}
      - {series: 'vitals_member_reachable{job="cut-off", cluster="west"}', values: 1x40}
      - {series: 'vitals_placements_unseen{job="run", cluster="north"}', values: 0x6 20x33}
      - {series: 'vitals_build_info{job="alone"}', values: 1x40}
      - {series: 'vitals_leader{job="alone"}', values: 1x40}
      - {series: 'vitals_member_reachable{job="alone", cluster="north"}', values: 1x4 0x35}
    promql_expr_test:
      - expr: *all-starts
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="VitalsClusterUnseen", job="run", cluster="east"}', value: 1}
          - {labels: '{alertname="VitalsClusterUnseen", job="run", cluster="west"}', value: 1}
          - {labels: '{alertname="VitalsClusterUnseen", job="run", cluster="north"}', value: 1}

  - name: a blip pages nothing, and an unseen cluster hides neither another's troubles nor the controller's
    interval: 1m
    input_series:
      - {series: 'vitals_build_info', values: 1x40}
      - {series: 'vitals_leader', values: 1x19 0x20}
      - {series: 'vitals_placement_not_healthy_overflow', values: 50x19 stale}
      - {series: 'vitals_member_reachable{cluster="east"}', values: 0x40}
      - {series: 'vitals_placements_unseen{cluster="east"}', values: 20x40}
      - {series: 'vitals_member_reachable{cluster="west"}', values: 1 0 0 1x37}
      - {series: 'vitals_placements_unseen{cluster="west"}', values: 0x40}
      - series: 'vitals_placement_not_healthy{name="web", cluster="west", state="Degraded", serving="false"}'
        values: _x5 1x35
    promql_expr_test:
      - expr: *all-starts
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="VitalsClusterUnseen", cluster="east"}', value: 1}
          - {labels: '{alertname="VitalsApplicationDegraded", name="web", cluster="west"}', value: 1}
          - {labels: '{alertname="VitalsPlacementsUnnamed"}', value: 1}
          - {labels: '{alertname="VitalsNoLeader"}', value: 1}
