"""Run a whole cell on one machine: a nats-server, and each service as a process."""
