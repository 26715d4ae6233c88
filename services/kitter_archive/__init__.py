"""The archive service: keeps what the log refers to, for as long as it should, and exports it."""
