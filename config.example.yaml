# Every key of the relay's configuration; docs/cli.md describes them. Keep what you need, then:
#   catbird validate-config --config=config.yaml

source:
  type: polling # or cdc
  dsn: ${DATABASE_URL}
  table: outbox
  poll_interval: 500ms
  batch_size: 1000
  # For cdc:
  slot_name: catbird_relay
  publication: catbird_relay

# Or topics of Catbird's stream, instead of an outbox table:
# source:
#   type: stream
#   dsn: ${DATABASE_URL}
#   name: orders
#   topics: ["order.#"]
#   start: oldest # or now

# Where Catbird's own tables are.
schema: catbird

publishers:
  - name: partner
    type: webhook
    url: https://partner.example.org/events
    timeout: 10s
    signing_secret: ${WEBHOOK_SECRET}
    headers:
      X-Source: shop
    event_types: ["order.*", invoice.paid]
    # This publisher's own, over the section below.
    delivery:
      workers: 20
      hold_after_dead_letter: true

  - name: warehouse
    type: kafka
    brokers: ${KAFKA_BROKERS:-localhost:9092}
    topic: events.{aggregate_type}
    timeout: 30s
    properties:
      compression.type: lz4

  - name: cache
    type: redis
    url: ${REDIS_URL:-redis://localhost:6379}
    stream: events
    max_length: 1000000

delivery:
  workers: 10
  max_retries: 19
  initial_backoff: 1s
  max_backoff: 6h
  hold_after_dead_letter: false
  dead_letter_table: outbox_dead_letter

observability:
  metrics_port: 9090
  metrics_host: 0.0.0.0
  log_level: info
  log_format: text # or json
