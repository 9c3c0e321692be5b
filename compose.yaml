# A board and its PostgreSQL. Set POSTGRES_PASSWORD first: see docs/run-a-board.md.
name: anteproof

services:
  board:
    build: .
    restart: unless-stopped
    init: true
    stop_grace_period: 20s
    depends_on:
      database:
        condition: service_healthy
    ports:
      - "127.0.0.1:3001:3001" # for a proxy on this host
    environment:
      DATABASE_URL: postgresql://anteproof@database:5432/anteproof
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to a long random string}
      PUBLIC_URL: ${PUBLIC_URL:-}
      TRUSTED_PROXIES: ${TRUSTED_PROXIES:-}
      RATE_LIMIT: ${RATE_LIMIT:-}
      HOSTED_DEAL_LIMIT: ${HOSTED_DEAL_LIMIT:-}
      HOSTED_MOVE_LIMIT: ${HOSTED_MOVE_LIMIT:-}
      DAILY_MIB: ${DAILY_MIB:-}
      DAILY_ENTRIES: ${DAILY_ENTRIES:-}
      INGEST_KEY: ${INGEST_KEY:-}
      MAX_STREAMS: ${MAX_STREAMS:-}
      WORKERS: ${WORKERS:-}
      QUARANTINE_MIB: ${QUARANTINE_MIB:-}
      QUARANTINE_BODIES: ${QUARANTINE_BODIES:-}
      QUARANTINE_DAYS: ${QUARANTINE_DAYS:-}
      LOG_LEVEL: ${LOG_LEVEL:-}
    volumes:
      - data:/data
    logging: &rotated
      driver: local

  database:
    image: postgres:18
    # An error's detail can quote a row, with an open hosted game's seed.
    command: ["postgres", "-c", "log_error_verbosity=terse"]
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: anteproof
      POSTGRES_DB: anteproof
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to a long random string}
    healthcheck:
      # Over TCP, because the server that sets the database up answers on the socket alone.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "anteproof"]
      interval: 5s
      retries: 12
    volumes:
      - database:/var/lib/postgresql
    logging: *rotated

volumes:
  data:
  database:
