"""The English model: data only. See README.md beside this file."""
