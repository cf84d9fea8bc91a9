"""The models in models/ are installed below this package."""
