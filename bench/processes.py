"""What a process and its children take, from /proc."""

import os
import time
from pathlib import Path


def megabytes(pids: list[int], kind: str) -> float:
    """Pss has a share of the libraries, which moves as other programs come and go. Anonymous is their own."""
    lines = (line.split() for pid in pids for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines())
    return sum(int(line[1]) for line in lines if line[0] == f"{kind}:") * 1024 / 1e6


def descriptors(pids: list[int]) -> int:
    return sum(len(list(Path(f"/proc/{pid}/fd").iterdir())) for pid in pids)


def cpu_seconds(pids: list[int]) -> float:
    """With that of the children which they have waited for. Linux has a clock for each process, named by its id."""
    fields = (Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split() for pid in pids)
    children = sum(int(row[13]) + int(row[14]) for row in fields) / os.sysconf("SC_CLK_TCK")
    return children + sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)
