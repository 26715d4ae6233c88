"""The `kitter` command."""
