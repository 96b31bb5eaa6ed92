# Temporal on PostgreSQL with its UI, for development: the password is fixed and the ports are on loopback only.
#
#   docker compose -f docker-compose.temporal.yml up --detach --wait
#   export TEMPORAL_ADDRESS=127.0.0.1:7233 TEMPORAL_UI_URL=http://127.0.0.1:8233
#   export BRIDLE_DATABASE_URL=postgres://bridle:bridle@127.0.0.1:5432/bridle
#
# In a clone of Bridle, the profile `bridle` adds its API, on port 4650, and two workers. They read ./bridle.config.ts,
# or the file in BRIDLE_CONFIG:
#
#   cp -n examples/bridle.config.ts .   # a clone has no config; -n leaves yours alone
#   openssl genpkey -algorithm ed25519 -out signing-key.pem
#   export BRIDLE_SIGNING_KEY="$(cat signing-key.pem)" ANTHROPIC_API_KEY=…
#   docker compose -f docker-compose.temporal.yml --profile bridle up --detach --wait
#   docker compose -f docker-compose.temporal.yml exec bridle-api bridle db admin-key "$USER"
#
# `down` keeps the data, and `down --volumes` deletes it. Needs Docker Compose 2.23.1 or later.
name: bridle

x-bridle: &bridle
  profiles: [bridle]
  build: .
  init: true
  environment:
    BRIDLE_DATABASE_URL: postgres://bridle:bridle@postgres:5432/bridle
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_UI_URL: http://127.0.0.1:8233
    # These come from your shell.
    BRIDLE_SIGNING_KEY:
    BRIDLE_ENCRYPTION_KEY:
    ANTHROPIC_API_KEY:
    OPENAI_API_KEY:
    GEMINI_API_KEY:
    BRIDLE_MODEL_URL:
    BRIDLE_MODEL:
    BRIDLE_MODEL_API_KEY:

x-bridle-process: &bridle-process
  <<: *bridle
  depends_on:
    bridle-migrate: { condition: service_completed_successfully }
    temporal-namespace: { condition: service_completed_successfully }
  volumes:
    - type: bind
      source: ${BRIDLE_CONFIG:-./bridle.config.ts}
      target: /app/bridle.config.ts
      read_only: true
      bind: { create_host_path: false }
  restart: unless-stopped
  # Longer than --drain-timeout.
  stop_grace_period: 100s
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:4650/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 5s
    start_period: 2m

services:
  postgres:
    image: postgres:16.10
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: bridle
      POSTGRES_PASSWORD: bridle
      POSTGRES_DB: bridle
    configs:
      - source: temporal-databases
        target: /docker-entrypoint-initdb.d/temporal.sql
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the image first runs a private server on a socket to set itself up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=bridle]
      interval: 2s
      retries: 60

  temporal-schema:
    image: temporalio/admin-tools:1.31.0
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: bridle
    entrypoint: [/bin/sh, -ec]
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u bridle --db $$1"
          $$tool setup-schema -v 0.0
          $$tool update-schema -d /etc/temporal/schema/postgresql/v12/$$2/versioned
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.0
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: bridle
      POSTGRES_PWD: bridle
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs:
      - source: temporal-settings
        target: /etc/temporal/dynamic.yaml
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 2s
      retries: 60

  temporal-namespace:
    image: temporalio/admin-tools:1.31.0
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -ec]
    command:
      - |
        for attempt in $$(seq 60); do
          temporal operator namespace describe --namespace default && exit
          temporal operator namespace create --namespace default --retention 720h || sleep 2
        done
        exit 1

  temporal-ui:
    image: temporalio/ui:2.49.1
    depends_on:
      temporal-namespace: { condition: service_completed_successfully }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]

  bridle-migrate:
    <<: *bridle
    depends_on:
      postgres: { condition: service_healthy }
    command: [db, migrate]

  bridle-api:
    <<: *bridle-process
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:4650:4650"]

  bridle-worker:
    <<: *bridle-process
    command: [worker, --audience, "operator,customer,federal,a2a,partner", --port, "4650"]
    deploy: { replicas: 2 }

configs:
  temporal-databases:
    content: |
      CREATE DATABASE temporal;
      CREATE DATABASE temporal_visibility;
  temporal-settings:
    content: |
      system.enableActivityEagerExecution: [{ value: true }]
      system.enableEagerWorkflowStart: [{ value: true }]
      history.transferProcessorMaxPollRPS: [{ value: 2000 }]
      matching.enableFairness: [{ value: true }]
      # Bridle adds its search attributes when it starts, and need not wait for a cache to expire.
      system.forceSearchAttributesCacheRefreshOnRead: [{ value: true }]

volumes:
  postgres:
