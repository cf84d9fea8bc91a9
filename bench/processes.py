"""What a process and its children take, from /proc."""

import compileall
import mmap
import os
import time
from array import array
from collections.abc import Iterator
from pathlib import Path

import edge_asr

RESIDENT, OF_A_FILE = 1 << 63, 1 << 61  # In an entry of pagemap.


def as_installed() -> None:
    """pip leaves bytecode. A process that finds none keeps much of the memory that compiling its source took."""
    compileall.compile_dir(Path(edge_asr.__file__).parent, quiet=1)


def _resident_pages(pid: int) -> Iterator[tuple[str, int]]:
    """Each as its owner, which is a file or the process, and its place there."""
    with Path(f"/proc/{pid}/pagemap").open("rb", buffering=0) as pagemap:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, _, offset, device, inode, *_ = line.split()
            first, end, in_file = (int(number, 16) // mmap.PAGESIZE for number in (*span.split("-"), offset))
            for at, entry in enumerate(array("Q", os.pread(pagemap.fileno(), 8 * (end - first), 8 * first))):
                if entry & RESIDENT:
                    yield (f"{device} {inode}", in_file + at) if entry & OF_A_FILE else (str(pid), first + at)


def megabytes(pids: list[int]) -> float:
    """Each resident page once, those of libraries too. Unlike PSS, that is the same whatever other programs run."""
    return len({page for pid in pids for page in _resident_pages(pid)}) * mmap.PAGESIZE / 1e6


def anonymous_megabytes(pids: list[int]) -> float:
    """What no file holds, which is where a leak shows."""
    lines = (line.split() for pid in pids for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines())
    return sum(int(line[1]) for line in lines if line[0] == "Anonymous:") * 1024 / 1e6


def descriptors(pids: list[int]) -> int:
    return sum(len(list(Path(f"/proc/{pid}/fd").iterdir())) for pid in pids)


def cpu_seconds(pids: list[int]) -> float:
    """With that of the children which they have waited for. Linux has a clock for each process, named by its id."""
    fields = (Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split() for pid in pids)
    children = sum(int(row[13]) + int(row[14]) for row in fields) / os.sysconf("SC_CLK_TCK")
    return children + sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)
