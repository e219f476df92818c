# promtool test rules alerts-test.yaml
rule_files: [alerts.yaml]

tests:
  - name: a steady stream
    interval: 1m
    input_series:
      - {series: 'jointedi_ready', values: 1+0x90}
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
      - {series: 'jointedi_ready', values: 1+0x90}
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_lag_records', values: 0+2000x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDILagGrows"}', value: 1}]

  - name: a backlog that shrinks
    interval: 1m
    input_series:
      - {series: 'jointedi_ready', values: 1+0x90}
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_lag_records', values: 900000-2000x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []

  - name: a dead letter
    interval: 1m
    input_series:
      - {series: 'jointedi_ready', values: 1+0x90}
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_records_total{outcome="failed"}', values: 0+0x25 1+0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDIDeadLetters"}', value: 1}]

  - name: ten times the flags
    interval: 1m
    input_series:
      - {series: 'jointedi_ready', values: 1+0x90}
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_flags_total{category="death"}', values: 0+20x60 1400+200x29}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 75m
        exp_samples: [{labels: '{alertname="JointEDIFlagRateJumps"}', value: 1}]

  - name: ten times the posts and the flags
    interval: 1m
    input_series:
      - {series: 'jointedi_ready', values: 1+0x90}
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x60 70000+10000x29}
      - {series: 'jointedi_flags_total{category="death"}', values: 0+20x60 1400+200x29}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 75m
        exp_samples: []

  - name: agents that judge nothing
    interval: 1m
    input_series:
      - {series: 'jointedi_ready', values: 1+0x90}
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
        exp_samples: [{labels: '{alertname="JointEDINoAgentIsReady"}', value: 1}]

  - name: a retraining that fails
    interval: 1m
    input_series:
      - {series: 'jointedi_ready', values: 1+0x90}
      - {series: 'jointedi_records_total{outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_retrainings_total{result="failed"}', values: 0+0x25 1+0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDIRetrainingFails"}', value: 1}]

  - name: the only agent waits for its worker
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x20 20000+0x60}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x20 0+0x60}
      - {series: 'jointedi_ready{job="jointedi-worker",instance="w"}', values: 1+0x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDINoAgentIsReady"}', value: 1}, {labels: '{alertname="JointEDINotReady"}', value: 1}]

  - name: one agent of two is not ready
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="b"}', values: 1+0x20 0+0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDINotReady"}', value: 1}]

  - name: one agent of two is ready only now and then
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="b"}', values: 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDINotReady"}', value: 1}]

  - name: one restart, and an agent that is replaced
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'process_start_time_seconds{job="jointedi-agent",instance="a"}', values: 1+0x20 2+0x60}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="b"}', values: 1+0x20 0 stale}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: []

  - name: a worker that does not answer
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'up{job="jointedi-worker",instance="w"}', values: 1+0x20 0+0x60}
      - {series: 'up{job="not-ours"}', values: 0+0x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDIProcessIsDown"}', value: 1}]

  - name: a pod that never starts
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'up{job="pods",app="jointedi-forward"}', values: 0+0x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDIProcessIsDown"}', value: 1}]

  - name: a container that has left DNS
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'jointedi_ready{job="jointedi-worker",instance="w"}', values: 1+0x20 stale}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDIServiceIsGone"}', value: 1}]

  - name: a deployment with no pod left
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'jointedi_ready{job="pods",app="jointedi-serve"}', values: 1+0x20 stale}
      - {series: 'jointedi_ready{job="pods",app="jointedi-review"}', values: 1+0x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDIServiceIsGone"}', value: 1}]

  - name: an agent that restarts in a loop, and is ready in between
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'process_start_time_seconds{job="jointedi-agent",instance="a"}', values: 1+0x14 2+0x4 3+0x4 4+0x60}
      - {series: 'process_start_time_seconds{job="not-ours"}', values: 0+1x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDIRestartsInALoop"}', value: 1}]

  - name: quick checks, some of them wrongly made
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'jointedi_checks_total{status="200"}', values: 0+900x90}
      - {series: 'jointedi_checks_total{status="400"}', values: 0+99x90}
      - {series: 'jointedi_checks_total{status="503"}', values: 0+1x90}
      - {series: 'jointedi_check_seconds_bucket{le="0.5"}', values: 0+999x90}
      - {series: 'jointedi_check_seconds_bucket{le="1"}', values: 0+1000x90}
      - {series: 'jointedi_check_seconds_bucket{le="+Inf"}', values: 0+1000x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []

  - name: checks that are slow or turned away
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'jointedi_checks_total{status="200"}', values: 0+950x90}
      - {series: 'jointedi_checks_total{status="503"}', values: 0+50x90}
      - {series: 'jointedi_check_seconds_bucket{le="0.5"}', values: 0+900x90}
      - {series: 'jointedi_check_seconds_bucket{le="1"}', values: 0+1000x90}
      - {series: 'jointedi_check_seconds_bucket{le="+Inf"}', values: 0+1000x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDIChecksFail"}', value: 1}, {labels: '{alertname="JointEDIChecksAreSlow"}', value: 1}]

  - name: a server that is full for a moment, and then for good
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'jointedi_refused_connections_total{instance="s"}', values: 0+0x10 50+0x30 60+10x40}
    promql_expr_test:
      - expr: count by (alertname) (present_over_time(ALERTS{alertstate="firing"}[40m]))
        eval_time: 40m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples: [{labels: '{alertname="JointEDIConnectionsAreRefused"}', value: 1}]

  - name: a forwarder that catches up
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'jointedi_forward_lag_records{sink="coop"}', values: 90000-500x90}
      - {series: 'jointedi_refused_notices{sink="coop"}', values: 0+0x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []

  - name: a receiver that is slow, and refuses some
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'jointedi_forward_lag_records{sink="coop"}', values: 0+200x90}
      - {series: 'jointedi_refused_notices{sink="coop"}', values: 0+0x25 2+0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="JointEDIForwardingIsBehind"}', value: 1}, {labels: '{alertname="JointEDIReceiverRefuses"}', value: 1}]

  - name: a person at risk who waits, behind older cases, and is then seen to
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'jointedi_oldest_case_seconds{urgency="any"}', values: 9000+60x90}
      - {series: 'jointedi_oldest_case_seconds{urgency="at_risk"}', values: 0+60x7 0+0x80}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{alertname="JointEDIPersonAtRiskWaits"}', value: 1}]
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: []

  - name: a strong proposal that a lead dismisses, and a watch that stops looking
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x130}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x130}
      - {series: 'jointedi_proposed_terms{strength="strong"}', values: 0 1 1 0+0x127}
      - {series: 'jointedi_watch_looked_timestamp_seconds{job="jointedi-agent"}', values: 0+0x130}
      - {series: 'jointedi_watch_looked_timestamp_seconds{job="jointedi-watch"}', values: 60+0x130}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 2m
        exp_samples: [{labels: '{alertname="JointEDINewCodeWord"}', value: 1}]
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 100m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 125m
        exp_samples: [{labels: '{alertname="JointEDIWatchDoesNotLook"}', value: 1}]

  - name: a notice of a person at risk that is delivered at once, and one that is not
    interval: 1m
    input_series:
      - {series: 'jointedi_records_total{job="jointedi-agent",instance="a",outcome="judged"}', values: 0+1000x90}
      - {series: 'jointedi_ready{job="jointedi-agent",instance="a"}', values: 1+0x90}
      - {series: 'jointedi_undelivered_at_risk_seconds{sink="coop"}', values: 0 2 0 0 10+60x80}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{alertname="JointEDIPersonAtRiskIsUndelivered"}', value: 1}]
