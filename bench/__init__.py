"""Measurements of speed and memory. They are not tests: their figures depend on the machine."""
