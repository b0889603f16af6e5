source:
  type: polling # or "cdc"
  dsn: ${DATABASE_URL}
  table: outbox
  poll_interval: 500ms
  batch_size: 100
publishers:
  - name: primary-webhook
    type: webhook
    url: https://service.example.org/events
    timeout: 10s
    signing_secret: ${WEBHOOK_SECRET} # Optional HMAC signing
delivery:
  workers: 4
  max_retries: 10
  dead_letter_table: outbox_dead_letter
observability:
  metrics_port: 9090
  log_level: info
  log_format: json
