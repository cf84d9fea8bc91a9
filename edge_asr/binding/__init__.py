"""The C core, as Python objects."""
