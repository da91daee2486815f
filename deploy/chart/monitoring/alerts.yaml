# An installation is one `namespace` and `job`: the replicas of `vitals run`, or of one agent.
groups:
  # Each rule reads those above it. A look-back of 3m bridges a change of leader, and a placement that flaps.
  - name: vitals-fleet
    rules:
      # `namespace` becomes the installation's and `exported_namespace` the application's, however it was scraped.
      # Where the target has a `namespace`, Prometheus has done that already, and it matches the pod's other series.
      - record: vitals:placement_not_healthy
        expr: |
          max by (namespace, job, kind, exported_namespace, name, cluster, state) (
            vitals_placement_not_healthy and on (namespace, job, instance) vitals_build_info
            or
            label_replace(
              vitals_placement_not_healthy unless on (namespace, job, instance) vitals_build_info,
              "exported_namespace", "$1", "namespace", "(.*)"
            ) * on (job, instance) group_left (namespace) topk by (job, instance) (1, vitals_build_info)
          )

      # An old leader and a new one may both be seen for a moment.
      - record: vitals:placement_states
        expr: max by (namespace, job, kind, cluster, state) (vitals_placement_states)

      # A fifth of a cluster's placements, and at least 5.
      - record: vitals:cluster_threshold
        expr: clamp_min(sum by (namespace, job, cluster) (vitals:placement_states) / 5, 5)

      - record: vitals:cluster_failed
        expr: |
          sum by (namespace, job, cluster) (vitals:placement_states{state=~"Degraded|Missing"})
          >= vitals:cluster_threshold

      # A job is Progressing for as long as it runs, and a kind with no signal is Unknown for good: neither counts.
      - record: vitals:cluster_failed_or_progressing
        expr: |
          sum by (namespace, job, cluster) (
            vitals:placement_states{state=~"Degraded|Missing"}
            or vitals:placement_states{state="Progressing", kind!~"[^.]*Job([.].*)?|SparkApplication[.].*"}
          ) >= vitals:cluster_threshold

      # Rollouts count only after 20 minutes, or once it fires, so that a restarting cluster does not page again.
      - alert: VitalsClusterFailing
        expr: |
          max_over_time(vitals:cluster_failed_or_progressing[3m])
          and on (namespace, job, cluster) (
            max_over_time(vitals:cluster_failed[3m])
            or count_over_time(max_over_time(vitals:cluster_failed_or_progressing[3m])[20m:1m]) >= 20
            or ALERTS{alertname="VitalsClusterFailing", alertstate="firing"}
          )
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} placements in {{ $labels.cluster }} are failing or stuck."
          description: "`vitals status -A --unhealthy --cluster {{ $labels.cluster }}` lists them."
          runbook_url: docs/troubleshooting.md#much-is-failing-in-one-cluster

      # It has no `state` label, and waits longer than the cluster's alert, which then stands in for it.
      # One that already fires goes on: it has not recovered, and would otherwise page again after the cluster.
      - alert: VitalsApplicationDegraded
        expr: |
          max without (state) (max_over_time(vitals:placement_not_healthy{state=~"Degraded|Missing"}[3m]))
          unless on (namespace, job, cluster) ALERTS{alertname="VitalsClusterFailing", alertstate="firing"}
          or max without (state) (max_over_time(vitals:placement_not_healthy{state=~"Degraded|Missing"}[3m]))
          and on (namespace, job, kind, exported_namespace, name, cluster)
            ALERTS{alertname="VitalsApplicationDegraded", alertstate="firing"}
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.kind }} {{ with $labels.exported_namespace }}{{ . }}/{{ end }}{{ $labels.name }}
            is Degraded or Missing in {{ $labels.cluster }}.
          description: >-
            `vitals explain {{ $labels.kind }}/{{ $labels.name }}{{ with $labels.exported_namespace }}
            --namespace {{ . }}{{ end }}` gives the cause.
          runbook_url: docs/troubleshooting.md#an-application-is-broken

      # Degraded and Missing count too, for a rollout that fails and retries too fast for the alert above.
      - alert: VitalsRolloutStuck
        expr: |
          max without (state) (
            max_over_time(vitals:placement_not_healthy{state=~"Degraded|Missing"}[3m])
            or max_over_time(
              vitals:placement_not_healthy{state="Progressing", kind!~"[^.]*Job([.].*)?|SparkApplication[.].*"}[3m]
            )
          )
          unless on (namespace, job, cluster) ALERTS{alertname="VitalsClusterFailing", alertstate="firing"}
          unless on (namespace, job, kind, exported_namespace, name, cluster)
            ALERTS{alertname="VitalsApplicationDegraded", alertstate="firing"}
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.kind }} {{ with $labels.exported_namespace }}{{ . }}/{{ end }}{{ $labels.name }}
            has not become Healthy in {{ $labels.cluster }}.
          description: >-
            `vitals explain {{ $labels.kind }}/{{ $labels.name }}{{ with $labels.exported_namespace }}
            --namespace {{ . }}{{ end }}` says what it waits for.
          runbook_url: docs/troubleshooting.md#a-rollout-is-stuck

      - alert: VitalsPlacementsUnnamed
        expr: max by (namespace, job) (max_over_time(vitals_placement_not_healthy_overflow[3m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} placements that are not Healthy have no series, so no alert can name them."
          description: "`vitals status -A --unhealthy` lists them all."
          runbook_url: docs/troubleshooting.md#too-much-is-broken-to-name

  - name: vitals
    rules:
      - alert: VitalsAbsent
        expr: absent(vitals_build_info)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Prometheus scrapes no Vitals pod.
          description: Check that the pods run and that the ServiceMonitor has the labels that Prometheus selects.

      # The look-back also catches an installation whose pods are all gone while others still report.
      - alert: VitalsNoLeader
        expr: |
          max by (namespace, job) (max_over_time(vitals_build_info[6h]))
          unless max by (namespace, job) (vitals_leader) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} has no leader, so it writes no status."
          description: The pods' logs say what they wait for.

      - alert: VitalsControlPlaneUnreachable
        expr: max by (namespace, job) (vitals_control_plane_reachable) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No pod of {{ $labels.job }} can read the Karmada API server.
          description: Check the API server, and that the kubeconfig's credentials have not expired.

      - alert: VitalsStatusLagging
        expr: max by (namespace, job) (vitals_queue_oldest_seconds{lane="live"}) > 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A change has waited {{ $value | humanizeDuration }} for its status.
          description: Look for a slow script, webhook or API server on the dashboard.

      - alert: VitalsSweepHeld
        expr: max by (namespace, job, kind) (vitals_held_placements) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A health script would turn {{ $value }} placements of {{ $labels.kind }} Unhealthy, and is held.
          description: >-
            Correct the script, or confirm it with `kubectl annotate --overwrite resourceinterpretercustomization NAME
            vitals/confirm-generation=GENERATION`. The ReevaluationHeld Event gives both values.

      # A large sweep may run for long. One that has stopped shrinking is stuck, unless it waits for a confirmation.
      - alert: VitalsSweepStalled
        expr: |
          max by (namespace, job, kind) (vitals_stale_objects) > 0
          and max by (namespace, job, kind) (vitals_stale_objects)
            >= max by (namespace, job, kind) (vitals_stale_objects offset 5m)
          unless max by (namespace, job, kind) (vitals_held_placements) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} objects of {{ $labels.kind }} still have the result of an older script."
          description: Look for an unreachable member or failing writes.

      - alert: VitalsWritesFailing
        expr: |
          sum by (namespace, job, object) (rate(vitals_writes_total{result="error"}[5m]))
          / sum by (namespace, job, object) (rate(vitals_writes_total[5m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.object }} status writes fail."
          description: The leader's log has the API server's answer.

      # For a rule that fails now and then, as a slow webhook does. A lasting failure is a VitalsStatusProblem.
      - alert: VitalsEvaluationsFailing
        expr: |
          sum by (namespace, job, kind, operation) (rate(vitals_evaluations_total{result="error"}[5m]))
          / sum by (namespace, job, kind, operation) (rate(vitals_evaluations_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.operation }} fails for {{ $value | humanizePercentage }} of {{ $labels.kind }} evaluations."
          description: The Events on the Works and templates name the customization and the line.

      - alert: VitalsStatusProblem
        expr: max by (namespace, job, kind, problem) (vitals_status_problems{problem=~"failed|disputed|unserved"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The status of {{ $value }} objects of {{ $labels.kind }} is {{ $labels.problem }}.
          description: Their Events give the cause and the cure, as does `vitals explain`.

      # Only the leader's view counts: it is the one that writes.
      - alert: VitalsMemberUnreachable
        expr: |
          max by (namespace, job, cluster) (
            vitals_member_reachable == 0 and on (namespace, job, instance) vitals_leader == 1
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Vitals cannot watch {{ $labels.cluster }}, whose statuses keep their last values.
          description: The MemberUnreachable Event on the Cluster gives the cause.

      - alert: VitalsAgentMissing
        expr: max by (namespace, job, cluster) (vitals_member_agent_present) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cluster }} has no live agent, so Vitals does not refresh its health."
          description: Install the chart with mode=agent for this member, or read the agent's log.
