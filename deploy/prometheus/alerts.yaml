groups:
  - name: jointedi
    rules:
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
        expr: sum(rate(jointedi_records_total{outcome="judged"}[10m])) == 0 or absent(jointedi_records_total)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No post is being judged. Run `jointedi canary` to tell a quiet platform from a broken path.

      - alert: JointEDIRetrainingFails
        expr: sum(increase(jointedi_retrainings_total{result="failed"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: Retraining could not finish. Its log names the cause.
