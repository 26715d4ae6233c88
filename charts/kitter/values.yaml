# One release is one cell, and all of its pods run on one node. The defaults give a simulated cell.

cell:
  # In every subject and certificate. Empty: the release's name. It cannot change.
  id: ""
  # simulated or real. It cannot change.
  kind: simulated
  # A real cell's files, by name: cell.yaml, and those that it refers to. Use --set-file 'cell.files.cell\.yaml=FILE'.
  files: {}
  # Task templates, by file name. Empty: the example's.
  templates: {}
  # The IP addresses of network cameras. Perception reaches no other host.
  cameraAddresses: []
  # A USB camera. Empty: none.
  cameraDevice:
    # The extended resource that a device plugin offers for it, such as devic.es/video.
    resource: ""
    # The group that owns the device on the node.
    group: 44

image:
  # A service's image is PREFIX-SERVICE:TAG.
  prefix: localhost/kitter
  # Empty: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Images from `kitter model pack`. A value that has changed goes through the gate, and is then swapped in.
models:
  # Empty: the example's.
  links: ""
  detector: ""
  # Empty: none; the cell uses its built-in method.
  habits: ""
  tasks: ""

train:
  # A pod of the train image, which runs the trainings that the console starts. It idles otherwise.
  enabled: true

gate:
  # Pass a model although the cell has built too little to judge it.
  allowLittleEvidence: false

# True leaves only NATS, Neo4j and the admin pod running, for a restore.
stopped: false

# The services take consecutive ports from here on. Two cells on one node need different ones.
firstPort: 7400

expose:
  # The node's name or address. If set, people reach the gRPC services and the console there.
  host: ""
  type: LoadBalancer
  # The networks that may connect. Empty: any.
  from: []

authority:
  # A TLS secret with the certificate authority. Empty: one is generated, and kept. Cells that share NATS share it.
  existingSecret: ""

nats:
  # host:port of another release's NATS, or of the plant's. Empty: a bundled one.
  address: ""
  # Where that is, as peers of a NetworkPolicy.
  peers: []
  image: nats:2.10.27-alpine
  # Room for one more log than there are cells, at 4 GiB each.
  storage: 10Gi

graph:
  # host:port of another release's graph service. Empty: this cell has its own.
  address: ""
  peers: []

neo4j:
  # The URL of the plant's own, for a real cell. Empty: a bundled one.
  url: ""
  peers: []
  user: neo4j
  database: neo4j
  # A secret with the key `password`. Empty: one is generated, and kept.
  existingSecret: ""
  image: neo4j:5.26-community
  storage: 10Gi

# The cells that use this release's NATS and graph service, each as {id: ..., namespace: ...}.
guests: []

retention:
  days: 30
  picturesGb: 20

storage:
  # Empty: the cluster's default.
  className: ""
  # The data folder. Exports are staged there too.
  data: 60Gi

monitoring:
  # A PodMonitor and a PrometheusRule, for the Prometheus operator.
  enabled: false
  # Where Prometheus is, as peers of a NetworkPolicy.
  peers: []

nodeSelector: {}
tolerations: []

# Only memory is limited: throttling motion or perception would stop the arm.
resources:
  perception: {requests: {cpu: 500m, memory: 256Mi}, limits: {memory: 1Gi}}
  state: {requests: {cpu: 50m, memory: 128Mi}, limits: {memory: 512Mi}}
  graph: {requests: {cpu: 50m, memory: 128Mi}, limits: {memory: 3Gi}}
  inference: {requests: {cpu: 50m, memory: 128Mi}, limits: {memory: 2Gi}}
  transfer: {requests: {cpu: 20m, memory: 256Mi}, limits: {memory: 1Gi}}
  motion: {requests: {cpu: 300m, memory: 256Mi}, limits: {memory: 1Gi}}
  console: {requests: {cpu: 50m, memory: 128Mi}, limits: {memory: 512Mi}}
  archive: {requests: {cpu: 20m, memory: 128Mi}, limits: {memory: 3Gi}}
  simulator: {requests: {cpu: 300m, memory: 512Mi}, limits: {memory: 2Gi}}
  admin: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 3Gi}}
  # So small a request gives it only what the cell leaves.
  train: {requests: {cpu: 10m, memory: 128Mi}, limits: {memory: 6Gi}}
  nats: {requests: {cpu: 50m, memory: 64Mi}, limits: {memory: 1Gi}}
  neo4j: {requests: {cpu: 100m, memory: 1Gi}, limits: {memory: 2Gi}}
