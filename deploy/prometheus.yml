global:
  scrape_interval: 5s

scrape_configs:
  - job_name: catbird
    static_configs:
      - targets: ["relay:9090"]
