global:
  scrape_interval: 10s
  evaluation_interval: 30s

rule_files: [alerts.yaml]

# By DNS, which lists every replica of a service.
scrape_configs:
  - job_name: jointedi-agent
    dns_sd_configs: [{names: [agent], type: A, port: 9464}]
  - job_name: jointedi-worker
    dns_sd_configs: [{names: [worker], type: A, port: 9464}]
  - job_name: jointedi-review
    dns_sd_configs: [{names: [review], type: A, port: 9464}]
  - job_name: jointedi-watch
    dns_sd_configs: [{names: [watch], type: A, port: 9464}]
  - job_name: jointedi-retrain
    dns_sd_configs: [{names: [retrain], type: A, port: 9464}]
  - job_name: jointedi-serve
    dns_sd_configs: [{names: [serve], type: A, port: 9464}]
  - job_name: jointedi-forward
    dns_sd_configs: [{names: [forward], type: A, port: 9464}]
