groups:
  - name: jointedi
    rules:
      # Only an agent counts records.
      - alert: JointEDINoAgentIsReady
        expr: absent(jointedi_ready == 1 and on (job, instance) jointedi_records_total)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No agent is running and ready, so no post is being judged. Run `jointedi doctor`.

      # The average also catches a process that is ready for a moment between its failures.
      - alert: JointEDINotReady
        expr: avg_over_time(jointedi_ready[5m]) < 0.5 and jointedi_ready
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not ready. Its log names what it waits for."

      # Compose's services are told apart by `job`, and Kubernetes' by the pod's label `app`.
      - alert: JointEDIProcessIsDown
        expr: up{job=~"jointedi-.+"} == 0 or up{app=~"jointedi-.+"} == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. See why it ended, in its log."

      # A container that has stopped leaves DNS, and so is no longer a target that could be down.
      - alert: JointEDIServiceIsGone
        expr: count by (job, app) (present_over_time(jointedi_ready[1d])) unless count by (job, app) (jointedi_ready)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ or $labels.app $labels.job }} ran within the past day, and now has no process."

      - alert: JointEDIRestartsInALoop
        expr: |
          changes(process_start_time_seconds[30m]) >= 3 and on (job, instance) present_over_time(jointedi_ready[30m])
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. The last line of each run's log names the cause."

      - alert: JointEDILagGrows
        expr: max(jointedi_lag_records) > 10000 and max(jointedi_lag_records) >= max(jointedi_lag_records offset 5m)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Posts arrive faster than they are judged. Run `jointedi doctor`, or add agents or workers.

      - alert: JointEDIDeadLetters
        expr: sum(increase(jointedi_records_total{outcome="failed"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Records could not be judged. See `jointedi dead list`.

      - alert: JointEDIFlagRateJumps
        expr: |
          sum(rate(jointedi_flags_total[15m])) / sum(rate(jointedi_records_total{outcome="judged"}[15m]))
            > 3 * sum(rate(jointedi_flags_total[6h] offset 15m)) / sum(rate(jointedi_records_total{outcome="judged"}[6h] offset 15m))
          and sum(increase(jointedi_flags_total[15m])) > 50
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Three times the usual share of posts is flagged. Look for a campaign, or a new model or lexicon.

      - alert: JointEDISilence
        expr: sum(rate(jointedi_records_total{outcome="judged"}[10m])) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No post is being judged. Run `jointedi canary` to tell a quiet platform from a broken path.

      - alert: JointEDIRetrainingFails
        expr: sum(increase(jointedi_retrainings_total{result="failed"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: Retraining could not finish. Its log names the cause.

      - alert: JointEDINewCodeWord
        expr: jointedi_proposed_terms{strength="strong"} > 0
        labels: {severity: info}
        annotations:
          summary: A word that reads as a code is rising. A lead can accept or dismiss it under Terms at the review desk.

      - alert: JointEDIWatchDoesNotLook
        expr: time() - (jointedi_watch_looked_timestamp_seconds > 0) > 7200
        labels: {severity: warning}
        annotations:
          summary: The watch has not looked for new words for two hours. Its log names the cause.

      - alert: JointEDIChecksFail
        expr: sum(rate(jointedi_checks_total{status=~"5.."}[5m])) / sum(rate(jointedi_checks_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of checks before publishing get no answer but an error. If it is 503, add `serve` processes.

      # A refused connection never becomes a request, so the alert above cannot see it.
      - alert: JointEDIConnectionsAreRefused
        expr: rate(jointedi_refused_connections_total[5m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is at its limit of connections. Have callers reuse theirs, or add processes."

      - alert: JointEDIChecksAreSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(jointedi_check_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of checks before publishing take half a second. Add `serve` processes, or send fewer posts at once.

      - alert: JointEDIForwardingIsBehind
        expr: jointedi_forward_lag_records > 1000 and jointedi_forward_lag_records >= jointedi_forward_lag_records offset 5m
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Flags arrive faster than {{ $labels.sink }} takes them. Check the receiver, or raise the least priority."

      - alert: JointEDIReceiverRefuses
        expr: jointedi_refused_notices > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.sink }} has refused flags. See `jointedi refused list`, and then replay or discard them."

      - alert: JointEDIPersonAtRiskWaits
        expr: jointedi_oldest_case_seconds{urgency="at_risk"} >= 300
        labels: {severity: critical}
        annotations:
          summary: A person who may be at risk has waited five minutes. Open the review desk, where they come first.

      - alert: JointEDIPersonAtRiskIsUndelivered
        expr: jointedi_undelivered_at_risk_seconds >= 60
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.sink }} has not taken the notice of a person at risk. See `jointedi tail --min-priority 0.9`."
