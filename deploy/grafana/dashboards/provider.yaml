apiVersion: 1
providers:
  - {name: JointEDI, type: file, options: {path: /etc/grafana/provisioning/dashboards}}
