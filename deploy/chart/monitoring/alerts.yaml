# An installation is one `namespace` and `job`: the replicas of `vitals run`, or of one agent.
groups:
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
        expr: max by (namespace, job, kind, problem) (vitals_status_problems{problem=~"failed|disputed"}) > 0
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
