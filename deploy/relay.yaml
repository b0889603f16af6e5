# The relay of the compose profile.
source:
  type: cdc
  dsn: ${DATABASE_URL}

publishers:
  - name: receiver
    type: webhook
    url: http://receiver:8080/events
    signing_secret: ${WEBHOOK_SECRET}

delivery:
  max_retries: 3

observability:
  metrics_port: 9090
