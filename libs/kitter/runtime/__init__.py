"""What every service shares: clock, event log, live subjects, gRPC server and logs."""
