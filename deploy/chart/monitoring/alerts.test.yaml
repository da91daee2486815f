# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy pair raises nothing
    interval: 1m
    input_series:
      - {series: 'vitals_build_info{job="vitals", instance="a"}', values: 1x60}
      - {series: 'vitals_leader{job="vitals", instance="a"}', values: 1x29 0x30}
      - {series: 'vitals_leader{job="vitals", instance="b"}', values: 0x30 1x29}
      - {series: 'vitals_control_plane_reachable{job="vitals", instance="a"}', values: 1x29 0x30}
      - {series: 'vitals_control_plane_reachable{job="vitals", instance="b"}', values: 1x60}
      - {series: 'vitals_member_reachable{job="vitals", instance="a", cluster="east"}', values: 1x29 0x30}
      - {series: 'vitals_member_reachable{job="vitals", instance="b", cluster="east"}', values: 1x60}
      - {series: 'vitals_member_agent_present{job="vitals", cluster="edge"}', values: 1x60}
      - {series: 'vitals_queue_oldest_seconds{job="vitals", lane="live"}', values: 3x60}
      - {series: 'vitals_queue_oldest_seconds{job="vitals", lane="sweep"}', values: 0+60x60}
      - {series: 'vitals_stale_objects{job="vitals", kind="Pod"}', values: 0 9000-100x59}
      - {series: 'vitals_held_placements{job="vitals", kind="Pod"}', values: 0x60}
      - {series: 'vitals_writes_total{job="vitals", object="work", result="ok"}', values: 0+100x60}
      - {series: 'vitals_writes_total{job="vitals", object="work", result="conflict"}', values: 0+50x60}
      - {series: 'vitals_writes_total{job="vitals", object="work", result="error"}', values: 0+1x60}
      - {series: 'vitals_evaluations_total{job="vitals", kind="Pod", result="ok"}', values: 0+100x60}
      - {series: 'vitals_evaluations_total{job="vitals", kind="Pod", result="error"}', values: 0+1x60}
      - {series: 'vitals_status_problems{job="vitals", kind="Pod", problem="unsettled"}', values: 4x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 60m, exp_samples: []}

  - name: nothing is scraped
    interval: 1m
    alert_rule_test:
      - {alertname: VitalsAbsent, eval_time: 9m}
      - alertname: VitalsAbsent
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Prometheus scrapes no Vitals pod.
              description: Check that the pods run and that the ServiceMonitor has the labels that Prometheus selects.

  - name: a leading agent does not hide that the controller's pods are gone
    interval: 1m
    input_series:
      - {series: 'vitals_build_info{job="vitals"}', values: 1x4 stale}
      - {series: 'vitals_leader{job="vitals"}', values: 1x4 stale}
      - {series: 'vitals_build_info{job="vitals-agent"}', values: 1x20}
      - {series: 'vitals_leader{job="vitals-agent"}', values: 1x20}
    alert_rule_test:
      - {alertname: VitalsNoLeader, eval_time: 9m}
      - alertname: VitalsNoLeader
        eval_time: 10m
        exp_alerts: &no-leader
          - exp_labels: {severity: critical, job: vitals}
            exp_annotations:
              summary: vitals has no leader, so it writes no status.
              description: The pods' logs say what they wait for.

  - name: every pod is cut off from the control plane
    interval: 1m
    input_series:
      - {series: 'vitals_build_info{job="vitals"}', values: 1x10}
      - {series: 'vitals_leader{job="vitals"}', values: 0x10}
      - {series: 'vitals_control_plane_reachable{job="vitals"}', values: 0x10}
    alert_rule_test:
      - {alertname: VitalsNoLeader, eval_time: 5m, exp_alerts: *no-leader}
      - alertname: VitalsControlPlaneUnreachable
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: vitals}
            exp_annotations:
              summary: No pod of vitals can read the Karmada API server.
              description: Check the API server, and that the kubeconfig's credentials have not expired.

  - name: live changes wait
    interval: 1m
    input_series:
      - {series: 'vitals_queue_oldest_seconds{lane="live"}', values: 0+60x10}
    alert_rule_test:
      - {alertname: VitalsStatusLagging, eval_time: 6m}
      - alertname: VitalsStatusLagging
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A change has waited 7m 0s for its status.
              description: Look for a slow script, webhook or API server on the dashboard.

  - name: a held sweep pages until it is confirmed, and does not count as stalled
    interval: 1m
    input_series:
      - {series: 'vitals_held_placements{kind="Widget.example.com"}', values: 40x30 0}
      - {series: 'vitals_stale_objects{kind="Widget.example.com"}', values: 40x30 0}
    alert_rule_test:
      - alertname: VitalsSweepHeld
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, kind: Widget.example.com}
            exp_annotations:
              summary: A new health rule could turn 40 placements of Widget.example.com Unhealthy, and is held.
              description: >-
                Correct the rule, or confirm it with the command in its ReevaluationHeld Event: `kubectl get events
                --all-namespaces --field-selector reason=ReevaluationHeld`. If that has expired, `vitals explain` has it.
      - {alertname: VitalsSweepStalled, eval_time: 30m}
      - {alertname: VitalsSweepHeld, eval_time: 31m}

  - name: a sweep stops shrinking
    interval: 1m
    input_series:
      - {series: 'vitals_stale_objects{kind="Pod"}', values: 0 900 500 7x30}
    alert_rule_test:
      - alertname: VitalsSweepStalled
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Pod}
            exp_annotations:
              summary: 7 objects of Pod still have the result of an older script.
              description: Look for an unreachable member or failing writes.

  - name: writes and a script fail
    interval: 1m
    input_series:
      - {series: 'vitals_writes_total{object="template", result="ok"}', values: 0+3x30}
      - {series: 'vitals_writes_total{object="template", result="error"}', values: 0+1x30}
      - {series: 'vitals_evaluations_total{kind="Pod", operation="InterpretHealth", result="error"}', values: 0+2x30}
      - {series: 'vitals_status_problems{kind="Pod", problem="failed"}', values: 2x30}
    alert_rule_test:
      - alertname: VitalsWritesFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, object: template}
            exp_annotations:
              summary: 25% of template status writes fail.
              description: The leader's log has the API server's answer.
      - alertname: VitalsEvaluationsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Pod, operation: InterpretHealth}
            exp_annotations:
              summary: InterpretHealth fails for 100% of Pod evaluations.
              description: The Events on the Works and templates name the customization and the line.
      - alertname: VitalsStatusProblem
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Pod, problem: failed}
            exp_annotations:
              summary: The status of 2 objects of Pod is failed.
              description: Their Events give the cause and the cure, as does `vitals explain`.

  - name: a version that is no longer served is a status problem, and a missing object is not
    interval: 1m
    input_series:
      - {series: 'vitals_status_problems{kind="Widget.example.com", problem="unserved"}', values: 3x15}
      - {series: 'vitals_status_problems{kind="Widget.example.com", problem="missing"}', values: 1x15}
    alert_rule_test:
      - alertname: VitalsStatusProblem
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Widget.example.com, problem: unserved}
            exp_annotations:
              summary: The status of 3 objects of Widget.example.com is unserved.
              description: Their Events give the cause and the cure, as does `vitals explain`.

  - name: the leader cannot reach one member, and another has no agent
    interval: 1m
    input_series:
      - {series: 'vitals_leader{instance="a"}', values: 1x20}
      - {series: 'vitals_member_reachable{instance="a", cluster="east"}', values: 0x20}
      - {series: 'vitals_member_reachable{instance="b", cluster="east"}', values: 1x20}
      - {series: 'vitals_member_agent_present{cluster="edge"}', values: 0x20}
    alert_rule_test:
      - alertname: VitalsMemberUnreachable
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: east}
            exp_annotations:
              summary: Vitals cannot watch east, whose statuses keep their last values.
              description: The MemberUnreachable Event on the Cluster gives the cause.
      - alertname: VitalsAgentMissing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: edge}
            exp_annotations:
              summary: edge has no live agent, so Vitals does not refresh its health.
              description: Install the chart with mode=agent for this member, or read the agent's log.
