# A server for the demo and the examples:
#   docker compose up -d
#   export DATABASE_URL=postgres://postgres:postgres@localhost:5432/postgres
#
# With the relay, a sample receiver, Prometheus and Grafana (see docs/cli.md):
#   docker compose --profile relay up -d --build
x-catbird: &catbird
  profiles: [relay]
  build: .
  environment:
    DATABASE_URL: postgres://postgres:postgres@postgres:5432/postgres
    WEBHOOK_SECRET: &secret a-secret-for-the-demo-only
  volumes:
    - ./deploy/relay.yaml:/app/config.yaml:ro

services:
  postgres:
    image: postgres:18
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_PASSWORD: postgres
    ports:
      - "127.0.0.1:5432:5432"
    healthcheck:
      # Over TCP, which the server that initializes the database does not listen on.
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "postgres"]
      interval: 2s
      retries: 15

  setup:
    <<: *catbird
    command: [setup, --cdc]
    depends_on:
      postgres:
        condition: service_healthy

  relay:
    <<: *catbird
    command: [run]
    restart: unless-stopped
    stop_grace_period: 35s
    ports:
      - "127.0.0.1:9090:9090"
    depends_on:
      setup:
        condition: service_completed_successfully
      receiver:
        condition: service_started

  receiver:
    profiles: [relay]
    image: eclipse-temurin:21-jdk
    user: "10001:10001"
    command: [java, /app/Receiver.java, 0.0.0.0, "8080"]
    environment:
      WEBHOOK_SECRET: *secret
    volumes:
      - ./deploy/Receiver.java:/app/Receiver.java:ro

  prometheus:
    profiles: [relay]
    image: prom/prometheus:v3.5.0
    ports:
      - "127.0.0.1:9091:9090"
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro

  grafana:
    profiles: [relay]
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/relay.json
    ports:
      - "127.0.0.1:3000:3000"
    volumes:
      - ./deploy/grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
    depends_on: [prometheus]
