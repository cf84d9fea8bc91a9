"""Listens for months, and turns events into actions."""
