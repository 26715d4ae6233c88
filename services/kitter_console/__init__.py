"""The console: the web page for the operator. It holds no state, and calls the other services."""
