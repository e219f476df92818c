# One machine, whole. docs/deployment.md says how to start it.
name: jointedi

x-environment: &environment
  JOINTEDI_BROKER: kafka:19092
  JOINTEDI_STATE_DIR: /state
  JOINTEDI_METRICS_HOST: 0.0.0.0
  JOINTEDI_METRICS_PORT: "9464"

# Tokens cross only this machine's private Compose network.
# For a login to an outside broker, add JOINTEDI_KAFKA_TLS above: the next line stops SASL from turning it on.
x-worker-login: &worker-login
  JOINTEDI_ALLOW_CLEARTEXT: "true"
  JOINTEDI_WORKER_TOKEN: ${JOINTEDI_WORKER_TOKEN:?set it in deploy/.env}

x-service: &service
  image: jointedi:cpu
  # One service builds each image, or the builds would race for its tag.
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  volumes: [state:/state]
  depends_on:
    topics: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9464/live', timeout=5)"]
    start_period: 1m

x-worker: &worker
  <<: *service
  command: [worker]
  environment:
    <<: [*environment, *worker-login]
    JOINTEDI_WORKER_HOST: 0.0.0.0

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: [kafka:/var/lib/kafka/data]
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://0.0.0.0:19092,OUTSIDE://0.0.0.0:9092,CONTROLLER://kafka:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 20s
      start_period: 1m

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --bind, 0.0.0.0, --save, "", --maxmemory, 256mb, --maxmemory-policy, volatile-lru]

  topics:
    <<: *service
    build: {context: .., dockerfile: deploy/Dockerfile, target: cpu}
    command: [topics]
    environment: *environment
    restart: "no"
    healthcheck: {disable: true}
    depends_on:
      kafka: {condition: service_healthy}

  worker: *worker

  # It answers to the name `worker` too: --profile gpu --scale worker=0.
  worker-gpu:
    <<: *worker
    image: jointedi:cuda
    profiles: [gpu]
    command: [worker, --device, cuda]
    networks: {default: {aliases: [worker]}}
    deploy: {resources: {reservations: {devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]}}}

  agent:
    <<: *service
    command: [run]
    environment:
      <<: [*environment, *worker-login]
      JOINTEDI_WORKER: http://worker:8765
      JOINTEDI_REDIS: redis://redis:6379

  review:
    <<: *service
    command: [review]
    ports: ["127.0.0.1:8766:8766"]
    environment:
      <<: *environment
      JOINTEDI_REVIEW_HOST: 0.0.0.0
      JOINTEDI_ALLOW_CLEARTEXT: "true"
      JOINTEDI_REVIEW_TOKEN: ${JOINTEDI_REVIEW_TOKEN:?set it in deploy/.env}

  # The desk reads its findings from the state volume.
  watch:
    <<: *service
    command: [watch]
    environment: *environment

  # It runs the model itself, so no check waits behind the stream. Without its token, it refuses to start.
  serve:
    <<: *service
    profiles: [serve]
    command: [serve]
    ports: ["127.0.0.1:8767:8767"]
    environment:
      <<: *environment
      JOINTEDI_SERVE_HOST: 0.0.0.0
      JOINTEDI_ALLOW_CLEARTEXT: "true"
      JOINTEDI_SERVE_TOKEN:

  # A variable with no value here is taken from deploy/.env.
  forward:
    <<: *service
    profiles: [forward]
    command: [forward]
    environment:
      <<: *environment
      JOINTEDI_SINK:
      JOINTEDI_FORWARD_URL:
      JOINTEDI_FORWARD_SECRET:
      JOINTEDI_FORWARD_CA:
      JOINTEDI_FORWARD_MIN_PRIORITY:
      JOINTEDI_FORWARD_DECISIONS:
      JOINTEDI_FORWARD_KEEP_DAYS:
      JOINTEDI_FORWARD_NAME:
      JOINTEDI_FROM:
      JOINTEDI_ALLOW_CLEARTEXT:
      JOINTEDI_OSPREY_BROKER:
      JOINTEDI_OSPREY_TOPIC:
      JOINTEDI_COOP_ITEM_TYPE:
      JOINTEDI_COOP_REPORTER_TYPE:
      JOINTEDI_COOP_DATA:
      JOINTEDI_OZONE_ACCOUNT:
      JOINTEDI_OZONE_LABELER:
      JOINTEDI_OZONE_REASON:

  retrain:
    <<: *service
    image: jointedi:cuda
    build: {context: .., dockerfile: deploy/Dockerfile, target: cuda}
    command: [retrain, --watch, --promote]
    environment: *environment

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yaml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=0.0.0.0:9090
    ports: ["127.0.0.1:9090:9090"]
    volumes: [./prometheus:/etc/prometheus:ro, prometheus:/prometheus]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/jointedi.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes: [./grafana:/etc/grafana/provisioning:ro, grafana:/var/lib/grafana]

volumes:
  state:
  kafka:
  prometheus:
  grafana:
