"""The console: the web pages for operator and engineer. It holds no logic, and calls the other services."""
