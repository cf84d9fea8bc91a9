class ActionError(Exception):
    """Its text is logged, so it never holds a URL, header or argument."""
