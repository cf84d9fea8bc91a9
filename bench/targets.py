Targets = list[tuple[str, float, float]]


def report(targets: Targets) -> bool:
    """Prints each name, value and upper limit. True if any was missed."""
    for name, value, limit in targets:
        print(f"{name:56} {value:8.2f}  (at most {limit:g}){'' if value <= limit else '  MISSED'}", flush=True)
    return any(value > limit for _, value, limit in targets)
