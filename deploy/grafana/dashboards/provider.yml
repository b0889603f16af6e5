apiVersion: 1
providers:
  - name: Catbird
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
