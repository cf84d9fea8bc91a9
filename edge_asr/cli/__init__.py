"""The edge-asr command."""
