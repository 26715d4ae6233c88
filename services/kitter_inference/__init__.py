"""The inference service: ranks, judges and explains links."""
