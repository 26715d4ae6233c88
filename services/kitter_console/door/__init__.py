"""Who may come in: the link, logins, and the checks on every request."""
