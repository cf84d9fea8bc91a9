"""Pages, a WebSocket and a health endpoint."""
