# promtool test rules alerts-test.yaml
rule_files: [alerts.yaml]

tests:
  - name: a steady stream
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_flags_total{category="death"}', values: 0+20x90}
      - {series: 'jointedi_lag_records', values: 300+0x90}
      - {series: 'jointedi_records_total{outcome="failed"}', values: 3+0x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 80m
        exp_samples: []

  - name: lag that grows
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_lag_records', values: 0+2000x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDILagGrows"}', value: 1}]

  - name: a backlog that shrinks
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_lag_records', values: 900000-2000x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []

  - name: a dead letter
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_records_total{outcome="failed"}', values: 0+0x25 1+0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDIDeadLetters"}', value: 1}]

  - name: ten times the flags
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_flags_total{category="death"}', values: 0+20x60 1400+200x29}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 75m
        exp_samples: [{labels: '{alertname="JointEDIFlagRateJumps"}', value: 1}]

  - name: ten times the posts and the flags
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x60 70000+10000x29}
      - {series: 'jointedi_flags_total{category="death"}', values: 0+20x60 1400+200x29}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 75m
        exp_samples: []

  - name: agents that judge nothing
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x10 10000+0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDISilence"}', value: 1}]

  - name: no agent at all
    interval: 1m
    input_series: []
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="JointEDISilence"}', value: 1}]

  - name: a retraining that fails
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_retrainings_total{result="failed"}', values: 0+0x25 1+0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDIRetrainingFails"}', value: 1}]
