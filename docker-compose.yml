# A server for the demo and the examples:
#   docker compose up -d
#   export DATABASE_URL=postgres://postgres:postgres@localhost:5432/postgres
services:
  postgres:
    image: postgres:18
    environment:
      POSTGRES_PASSWORD: postgres
    ports:
      - "127.0.0.1:5432:5432"
    healthcheck:
      test: ["CMD", "pg_isready", "-U", "postgres"]
      interval: 2s
      retries: 15
