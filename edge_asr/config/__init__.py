"""YAML to checked, typed settings. Nothing here imports the compiler."""
