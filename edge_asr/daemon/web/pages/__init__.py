"""The built-in page, and the client for other pages: data only."""
