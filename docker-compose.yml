# The simulated cell, with NATS and Neo4j: `docker compose up --build`.
# docs/deploy.md says how to make a login for the console, and get its link.
name: kitter

x-settings: &settings
  KITTER_CELL_KIND: simulated
  KITTER_CELL_FILE: /setup/cell.yaml
  KITTER_SCENARIO_FILE: /setup/scenario.json
  KITTER_PROFILE: /credentials/profile.pem
  KITTER_PUBLIC_HOST: localhost
  KITTER_NEO4J_URL: bolt://neo4j:7687
  KITTER_NEO4J_PASSWORD_FILE: /neo4j/password
  KITTER_ADDRESSES: >-
    {"page": "console:7400", "perception": "perception:7401", "state": "state:7402", "graph": "graph:7403",
    "inference": "inference:7404", "transfer": "transfer:7405", "motion": "motion:7406", "console": "console:7407",
    "archive": "archive:7408", "simulator": "simulator:7409", "nats": "nats:7412"}

x-closed: &closed
  user: "10001"
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *closed
  environment: *settings
  restart: unless-stopped
  depends_on: {setup: {condition: service_completed_successfully}}

x-neo4j-password: &neo4j-password {type: volume, source: credentials, target: /neo4j, read_only: true, volume: {subpath: neo4j}}
x-credentials: &credentials {type: volume, source: credentials, target: /credentials, read_only: true}

services:
  setup:
    <<: *closed
    build: {context: ., target: admin}
    environment: {<<: *settings, KITTER_AUTHORITY: /credentials/authority}
    volumes: ["data:/data", "setup:/setup", "credentials:/credentials"]
    network_mode: none
    entrypoint: [sh, -ec]
    command:
      - |
        kitter access init
        for name in perception state graph inference transfer motion console archive simulator nats admin; do
          mkdir -p /credentials/$$name
          kitter access issue $$name --out /credentials/$$name/profile.pem
        done
        mkdir -p /credentials/neo4j /data/nats
        [ -e /credentials/neo4j/password ] || python -c 'import secrets; print(secrets.token_hex())' > /credentials/neo4j/password
        echo "neo4j/$$(cat /credentials/neo4j/password)" > /credentials/neo4j/auth
        kitter access nats-config /credentials/profile.pem --store /data --out /credentials/nats/nats.conf
        python -m kitter_simulator.setup simulator /setup

  nats:
    <<: *service
    image: nats:2.10.27-alpine
    environment: {}
    command: [nats-server, --config, /credentials/nats.conf]
    volumes:
      - {<<: *credentials, volume: {subpath: nats}}
      - {type: volume, source: data, target: /data, volume: {subpath: nats}}

  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    depends_on: {setup: {condition: service_completed_successfully}}
    environment:
      NEO4J_AUTH_FILE: /neo4j/auth
      NEO4J_server_bolt_connection__keep__alive: 2500ms
      NEO4J_server_bolt_connection__keep__alive__for__requests: ALL
      NEO4J_server_bolt_connection__keep__alive__streaming__scheduling__interval: 500ms
      NEO4J_server_http_enabled: "false"
      NEO4J_db_transaction_timeout: 10m
      NEO4J_dbms_usage__report_enabled: "false"
    volumes: ["neo4j:/data", *neo4j-password]

  perception:
    <<: *service
    build: {context: ., target: perception}
    volumes: ["data:/data", "setup:/setup:ro", {<<: *credentials, volume: {subpath: perception}}]

  state:
    <<: *service
    build: {context: ., target: state}
    volumes: ["data:/data", "setup:/setup:ro", {<<: *credentials, volume: {subpath: state}}]

  graph:
    <<: *service
    build: {context: ., target: graph}
    volumes: ["data:/data", "setup:/setup:ro", {<<: *credentials, volume: {subpath: graph}}, *neo4j-password]

  inference:
    <<: *service
    build: {context: ., target: inference}
    volumes: ["data:/data", "setup:/setup:ro", {<<: *credentials, volume: {subpath: inference}}]

  transfer:
    <<: *service
    build: {context: ., target: transfer}
    volumes: ["data:/data", "setup:/setup:ro", {<<: *credentials, volume: {subpath: transfer}}]

  motion:
    <<: *service
    build: {context: ., target: motion}
    volumes: ["data:/data", "setup:/setup:ro", {<<: *credentials, volume: {subpath: motion}}]

  console:
    <<: *service
    build: {context: ., target: console}
    volumes: ["data:/data", "setup:/setup:ro", {<<: *credentials, volume: {subpath: console}}]
    ports: ["127.0.0.1:7400:7400"]

  archive:
    <<: *service
    build: {context: ., target: archive}
    volumes: ["data:/data", "setup:/setup:ro", {<<: *credentials, volume: {subpath: archive}}]

  simulator:
    <<: *service
    build: {context: ., target: simulator}
    volumes: ["data:/data", "setup:/setup:ro", {<<: *credentials, volume: {subpath: simulator}}]

  train:
    <<: *service
    build: {context: ., target: train}
    command: [parts, trainer]
    volumes: ["data:/data"]
    network_mode: none
    cpu_shares: 2
    profiles: [train]

  admin:
    <<: *service
    build: {context: ., target: admin}
    volumes: ["data:/data", "setup:/setup:ro", {<<: *credentials, volume: {subpath: admin}}, *neo4j-password]
    restart: "no"
    profiles: [commands]

volumes:
  data:
  setup:
  credentials:
  neo4j:
