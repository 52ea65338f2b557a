"""Who may use the web UI."""
