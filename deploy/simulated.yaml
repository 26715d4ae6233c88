# A simulated cell that builds gearboxes without end. Set expose.host to the node's address.
expose:
  host: 192.0.2.10
retention:
  days: 2
  picturesGb: 2
storage:
  data: 10Gi
