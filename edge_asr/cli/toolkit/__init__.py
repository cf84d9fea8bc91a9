"""The commands for measuring and tuning."""
