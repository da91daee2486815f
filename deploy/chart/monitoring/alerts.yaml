# An installation is one `namespace` and `job`: the replicas of `vitals run`, or of one agent.
groups:
  # Each rule reads those above it. A look-back of 3m bridges a change of leader, and a placement that flaps.
  # An alert's name has one severity: a common inhibition rule lets a critical alert mute every warning of its name.
  - name: vitals-fleet
    rules:
      # `namespace` becomes the installation's and `exported_namespace` the application's, however it was scraped.
      # Where the target has a `namespace`, Prometheus has done that already, and it matches the pod's other series.
      - record: vitals:placement_verdict
        expr: |
          max by (namespace, job, kind, exported_namespace, name, app, cluster, state, reason, serving) (
            vitals_placement_not_healthy and on (namespace, job, instance) vitals_build_info
            or
            label_replace(
              vitals_placement_not_healthy unless on (namespace, job, instance) vitals_build_info,
              "exported_namespace", "$1", "namespace", "(.*)"
            ) * on (job, instance) group_left (namespace) topk by (job, instance) (1, vitals_build_info)
          )

      - record: vitals:placement_not_healthy
        expr: max without (reason, serving) (vitals:placement_verdict)

      # Counted up to the scrape, as the state may have ended since.
      - record: vitals:placement_state_seconds
        expr: |
          min by (namespace, job, kind, exported_namespace, name, app, cluster, state) (
            timestamp(vitals_placement_since_timestamp_seconds) - vitals_placement_since_timestamp_seconds
            and on (namespace, job, instance) vitals_build_info
            or
            label_replace(
              timestamp(vitals_placement_since_timestamp_seconds) - vitals_placement_since_timestamp_seconds
              unless on (namespace, job, instance) vitals_build_info,
              "exported_namespace", "$1", "namespace", "(.*)"
            ) * on (job, instance) group_left (namespace) topk by (job, instance) (1, vitals_build_info)
          )

      # A release that does not say `serving` is taken to mean down.
      - record: vitals:placement_down
        expr: max without (serving) (vitals:placement_verdict{state=~"Degraded|Missing", serving!="true"})

      - record: vitals:placement_impaired
        expr: max without (serving) (vitals:placement_verdict{state=~"Degraded|Missing", serving="true"})

      # A job is Progressing for as long as it runs, and a kind with no signal is Unknown for good: neither counts.
      - record: vitals:placement_rollout_seconds
        expr: vitals:placement_state_seconds{state="Progressing", kind!~"[^.]*Job([.].*)?|SparkApplication[.].*"}

      - record: vitals:placement_stuck
        expr: |
          max without (serving) (vitals:placement_verdict)
          and ignoring (reason) vitals:placement_rollout_seconds >= 30 * 60

      # An old leader and a new one may both be seen for a moment.
      - record: vitals:placement_states
        expr: max by (namespace, job, kind, cluster, state) (vitals_placement_states)

      # The second half is for a release that has no such count.
      - record: vitals:placements_down
        expr: |
          sum without (kind) (max by (namespace, job, kind, cluster) (vitals_placements_down)) > 0
          or count by (namespace, job, cluster) (max without (state, reason) (vitals:placement_down))

      # A fifth of a cluster's placements, and at least 5.
      - record: vitals:cluster_threshold
        expr: clamp_min(sum by (namespace, job, cluster) (vitals:placement_states) / 5, 5)

      - record: vitals:cluster_down
        expr: vitals:placements_down >= vitals:cluster_threshold

      - record: vitals:cluster_failed
        expr: |
          sum by (namespace, job, cluster) (vitals:placement_states{state=~"Degraded|Missing"})
          >= vitals:cluster_threshold

      - record: vitals:cluster_failed_or_stuck
        expr: |
          sum by (namespace, job, cluster) (
            vitals:placement_states{state=~"Degraded|Missing"} or max without (reason) (vitals:placement_stuck)
          ) >= vitals:cluster_threshold

      - record: vitals:cluster_failed_or_progressing
        expr: |
          sum by (namespace, job, cluster) (
            vitals:placement_states{state=~"Degraded|Missing"}
            or vitals:placement_states{state="Progressing", kind!~"[^.]*Job([.].*)?|SparkApplication[.].*"}
          ) >= vitals:cluster_threshold

      - record: vitals:cluster_unseen
        expr: max by (namespace, job, cluster) (max_over_time(vitals_placements_unseen[3m])) > 0

      # Of the leaders, only `vitals run` has an overflow, and an agent watches one member.
      - record: vitals:agent_cluster
        expr: |
          max by (namespace, job, cluster) (
            vitals_member_reachable and on (namespace, job, instance) vitals_leader == 1
            unless on (namespace, job, instance) vitals_placement_not_healthy_overflow
          )

      # It looks back as far as the alert on leaders does.
      - record: vitals:agent_of_unseen_cluster
        expr: max by (namespace, job) (max_over_time(vitals:agent_cluster[6h]) and on (cluster) vitals:cluster_unseen)

      # The wait is the policy's `staleAfter`. It stands in for all that such an outage would raise besides.
      - alert: VitalsClusterUnseen
        expr: vitals:cluster_unseen
        labels: {severity: critical}
        annotations:
          summary: "Vitals cannot see {{ $labels.cluster }}, so {{ $value }} placements there are Unknown."
          description: The member or its agent is down or cut off. The Events on the Cluster give the cause.
          runbook_url: docs/troubleshooting.md#a-cluster-is-unseen

      # It starts as soon as one of the cluster's placements would page, so it is never too late to stand in for them.
      # It lasts while they restart, for up to 15m, so that a cluster that falls back does not page again.
      - alert: VitalsClusterFailing
        expr: |
          last_over_time(vitals:cluster_down[15m]) and (
            vitals:cluster_down and max_over_time(vitals:placements_down[3m] offset 1m) unless vitals:cluster_unseen
            or max_over_time(vitals:cluster_failed_or_progressing[3m])
            and on (namespace, job, cluster) ALERTS{alertname="VitalsClusterFailing", alertstate="firing"}
          )
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} placements in {{ $labels.cluster }} are down."
          description: "`vitals status -A --unhealthy --cluster {{ $labels.cluster }}` lists them."
          runbook_url: docs/troubleshooting.md#much-is-failing-in-one-cluster

      # Down now, and a minute or more ago. `for` would either start again at a change of leader or, with a look-back,
      # page for one sample. With a minute each for the scrape and the evaluation, this takes at most 3m.
      # One that already fires goes on: it has not recovered, and would otherwise page again after the cluster.
      # A change of label would page again, so the annotations look up the reason: the present one, or else the last.
      # An application's name is a user's text, so it goes into a command only if no shell could act on it.
      - alert: VitalsApplicationDegraded
        expr: |
          max without (state, reason) (vitals:placement_down)
          and max without (state, reason) (max_over_time(vitals:placement_down[3m] offset 1m))
          unless on (namespace, job, cluster) ALERTS{alertname="VitalsClusterFailing", alertstate="firing"}
          unless on (namespace, job, cluster) vitals:cluster_unseen
          or max without (state, reason) (max_over_time(vitals:placement_down[3m]))
          and on (namespace, job, kind, exported_namespace, name, app, cluster)
            ALERTS{alertname="VitalsApplicationDegraded", alertstate="firing"}
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $series := printf "%s{namespace=%q,job=%q,kind=%q,exported_namespace=%q,name=%q,cluster=%q}"
            "vitals:placement_down" $labels.namespace $labels.job $labels.kind $labels.exported_namespace
            $labels.name $labels.cluster -}}
            {{ $found := query (printf "%s or on () last_over_time(%s[3m])" $series $series) -}}
            {{ $reason := "" -}}
            {{ with $found }}{{ with first . }}{{ $reason = or .Labels.reason .Labels.state }}{{ end }}{{ end -}}
            {{ $labels.kind }} {{ with $labels.exported_namespace }}{{ . }}/{{ end }}{{ $labels.name }}
            {{ if eq $reason "NoCluster" }}is in no cluster{{ else -}}
            is down{{ with $labels.cluster }} in {{ . }}{{ end }}{{ with $reason }}: {{ . }}{{ end }}{{ end }}.
          reason: >-
            {{ $series := printf "%s{namespace=%q,job=%q,kind=%q,exported_namespace=%q,name=%q,cluster=%q}"
            "vitals:placement_down" $labels.namespace $labels.job $labels.kind $labels.exported_namespace
            $labels.name $labels.cluster -}}
            {{ $found := query (printf "%s or on () last_over_time(%s[3m])" $series $series) -}}
            {{ with $found }}{{ with first . }}{{ or .Labels.reason .Labels.state }}{{ end }}{{ end }}
          description: >-
            `vitals explain {{ $labels.kind }}/{{ $labels.name }}{{ with $labels.exported_namespace }}
            --namespace {{ . }}{{ end }}` gives the cause.
            {{- if match "^[a-zA-Z0-9][-a-zA-Z0-9_.]*$" $labels.app }}
            `vitals explain --app {{ $labels.app }}{{ with $labels.exported_namespace }} --namespace {{ . }}{{ end }}`
            shows its whole application.{{ end }}
          runbook_url: docs/troubleshooting.md#an-application-is-broken

      - alert: VitalsClusterImpaired
        expr: |
          max_over_time(vitals:cluster_failed_or_stuck[3m])
          unless on (namespace, job, cluster) ALERTS{alertname="VitalsClusterFailing", alertstate="firing"}
          unless vitals:cluster_unseen
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} placements in {{ $labels.cluster }} are failing or stuck."
          description: "`vitals status -A --unhealthy --cluster {{ $labels.cluster }}` lists them."
          runbook_url: docs/troubleshooting.md#much-is-failing-in-one-cluster

      # A cluster's warning stands in for this one while it is still pending, since both wait as long.
      - alert: VitalsApplicationImpaired
        expr: |
          max without (state, reason) (max_over_time(vitals:placement_impaired[3m]))
          unless on (namespace, job, kind, exported_namespace, name, cluster)
            ALERTS{alertname="VitalsApplicationDegraded"}
          unless on (namespace, job, cluster) ALERTS{alertname=~"VitalsClusterFailing|VitalsClusterImpaired"}
          unless on (namespace, job, cluster) vitals:cluster_unseen
          or max without (state, reason) (max_over_time(vitals:placement_impaired[3m]))
          and on (namespace, job, kind, exported_namespace, name, app, cluster)
            ALERTS{alertname="VitalsApplicationImpaired", alertstate="firing"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $series := printf "%s{namespace=%q,job=%q,kind=%q,exported_namespace=%q,name=%q,cluster=%q}"
            "vitals:placement_impaired" $labels.namespace $labels.job $labels.kind $labels.exported_namespace
            $labels.name $labels.cluster -}}
            {{ $found := query (printf "%s or on () last_over_time(%s[3m])" $series $series) -}}
            {{ $labels.kind }} {{ with $labels.exported_namespace }}{{ . }}/{{ end }}{{ $labels.name }}
            is Degraded{{ with $labels.cluster }} in {{ . }}{{ end }}, but still serves
            {{- with $found }}{{ with first . | label "reason" }}: {{ . }}{{ end }}{{ end }}.
          reason: >-
            {{ $series := printf "%s{namespace=%q,job=%q,kind=%q,exported_namespace=%q,name=%q,cluster=%q}"
            "vitals:placement_impaired" $labels.namespace $labels.job $labels.kind $labels.exported_namespace
            $labels.name $labels.cluster -}}
            {{ $found := query (printf "%s or on () last_over_time(%s[3m])" $series $series) -}}
            {{ with $found }}{{ with first . }}{{ or .Labels.reason .Labels.state }}{{ end }}{{ end }}
          description: >-
            `vitals explain {{ $labels.kind }}/{{ $labels.name }}{{ with $labels.exported_namespace }}
            --namespace {{ . }}{{ end }}` gives the cause.
            {{- if match "^[a-zA-Z0-9][-a-zA-Z0-9_.]*$" $labels.app }}
            `vitals explain --app {{ $labels.app }}{{ with $labels.exported_namespace }} --namespace {{ . }}{{ end }}`
            shows its whole application.{{ end }}
          runbook_url: docs/troubleshooting.md#an-application-is-broken

      # The wait is in `vitals:placement_stuck`, on Vitals' own clock, which sees a break between two scrapes.
      # Where much of the cluster is within 5m of being stuck too, it waits for the cluster's warning.
      - alert: VitalsRolloutStuck
        expr: |
          max without (state, reason) (vitals:placement_stuck)
          unless on (namespace, job, cluster) ALERTS{alertname=~"VitalsClusterFailing|VitalsClusterImpaired"}
          unless on (namespace, job, cluster) vitals:cluster_unseen
          unless on (namespace, job, cluster)
            count by (namespace, job, cluster) (vitals:placement_rollout_seconds >= 25 * 60) >= vitals:cluster_threshold
          or max without (state, reason) (max_over_time(vitals:placement_stuck[3m]))
          and on (namespace, job, kind, exported_namespace, name, app, cluster)
            ALERTS{alertname="VitalsRolloutStuck", alertstate="firing"}
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $series := printf "%s{namespace=%q,job=%q,kind=%q,exported_namespace=%q,name=%q,cluster=%q}"
            "vitals:placement_stuck" $labels.namespace $labels.job $labels.kind $labels.exported_namespace
            $labels.name $labels.cluster -}}
            {{ $found := query (printf "%s or on () last_over_time(%s[3m])" $series $series) -}}
            {{ $labels.kind }} {{ with $labels.exported_namespace }}{{ . }}/{{ end }}{{ $labels.name }}
            has been Progressing{{ with $labels.cluster }} in {{ . }}{{ end }} for 30 minutes or more
            {{- with $found }}{{ with first . | label "reason" }}: {{ . }}{{ end }}{{ end }}.
          reason: >-
            {{ $series := printf "%s{namespace=%q,job=%q,kind=%q,exported_namespace=%q,name=%q,cluster=%q}"
            "vitals:placement_stuck" $labels.namespace $labels.job $labels.kind $labels.exported_namespace
            $labels.name $labels.cluster -}}
            {{ $found := query (printf "%s or on () last_over_time(%s[3m])" $series $series) -}}
            {{ with $found }}{{ with first . }}{{ or .Labels.reason .Labels.state }}{{ end }}{{ end }}
          description: >-
            `vitals explain {{ $labels.kind }}/{{ $labels.name }}{{ with $labels.exported_namespace }}
            --namespace {{ . }}{{ end }}` says what it waits for.
            {{- if match "^[a-zA-Z0-9][-a-zA-Z0-9_.]*$" $labels.app }}
            `vitals explain --app {{ $labels.app }}{{ with $labels.exported_namespace }} --namespace {{ . }}{{ end }}`
            shows its whole application.{{ end }}
          runbook_url: docs/troubleshooting.md#a-rollout-is-stuck

      - alert: VitalsPlacementsUnnamed
        expr: |
          max by (namespace, job) (max_over_time(vitals_placement_not_healthy_overflow[3m])) > 0
          unless max by (namespace, job) (max_over_time(vitals_placement_not_healthy_overflow[3m]))
            <= sum by (namespace, job) (vitals:cluster_unseen)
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
          unless vitals:agent_of_unseen_cluster
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} has no leader, so it writes no status."
          description: The pods' logs say what they wait for.

      - alert: VitalsControlPlaneUnreachable
        expr: max by (namespace, job) (vitals_control_plane_reachable) == 0 unless vitals:agent_of_unseen_cluster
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
          summary: A new health rule could turn {{ $value }} placements of {{ $labels.kind }} Unhealthy, and is held.
          description: >-
            Correct the rule, or confirm it with the command in its ReevaluationHeld Event: `kubectl get events
            --all-namespaces --field-selector reason=ReevaluationHeld`. If that has expired, `vitals explain` has it.

      # A large sweep may run for long. One that has stopped shrinking is stuck, unless it waits for a confirmation
      # or for a member.
      - alert: VitalsSweepStalled
        expr: |
          max by (namespace, job, kind) (vitals_stale_objects) > 0
          and max by (namespace, job, kind) (vitals_stale_objects)
            >= max by (namespace, job, kind) (vitals_stale_objects offset 5m)
          unless max by (namespace, job, kind) (vitals_held_placements) > 0
          unless on (namespace, job) (vitals:cluster_unseen or vitals:agent_of_unseen_cluster)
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
          unless vitals:cluster_unseen
          unless on (namespace, job) vitals:agent_of_unseen_cluster
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Vitals cannot watch {{ $labels.cluster }}, whose statuses keep their last values.
          description: The MemberUnreachable Event on the Cluster gives the cause.

      - alert: VitalsAgentMissing
        expr: max by (namespace, job, cluster) (vitals_member_agent_present) == 0 unless vitals:cluster_unseen
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cluster }} has no live agent, so Vitals does not refresh its health."
          description: Install the chart with mode=agent for this member, or read the agent's log.
