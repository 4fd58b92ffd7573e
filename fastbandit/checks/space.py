"""Refusing work that would not fit in memory."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

ALWAYS_FITS = 2**26  # bytes: asking the system about less would only cost time
OWN_GROUPS = Path("/proc/self/cgroup")
GROUPS = Path("/sys/fs/cgroup")


class Controller(NamedTuple):
    """Where one version of Linux's control groups keeps a container's memory figures."""

    name: str
    limit: str
    usage: str
    reclaimable: str  # the entry of memory.stat for cached files, which count as used but give way


CONTROLLERS = (
    Controller("", "memory.max", "memory.current", "inactive_file"),
    Controller("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def memory(needed: int, what: str, remedy: str) -> None:
    """Refuse `what` if it needs more bytes than this process can get."""
    if needed > ALWAYS_FITS and needed > (free := free_bytes()):
        raise ValueError(
            f"{what} needs {needed / 1e9:,.2f} GB of memory, and {free / 1e9:,.2f} GB is free: {remedy}"
        )


def free_bytes() -> int:
    """The least that the machine, a container, a batch job or `ulimit -v` leaves."""
    import psutil

    free = [psutil.virtual_memory().available, *_free_in_groups()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            free.append(limit - process.memory_info().vms)
    return max(min(free), 0)


def _free_in_groups() -> Iterator[int]:
    """psutil reports the host, whatever a container allows. A limit on any enclosing group counts too."""
    lines = OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else []
    for line in lines:
        _, names, path = line.split(":", 2)
        group = PurePosixPath(path.lstrip("/"))
        for controller in CONTROLLERS:
            if controller.name in names.split(","):
                for enclosing in (group, *group.parents):
                    with suppress(OSError, ValueError):  # not mounted here, or its limit reads "max"
                        yield _free_in(GROUPS / controller.name / enclosing, controller)


def _free_in(folder: Path, controller: Controller) -> int:
    limit = int((folder / controller.limit).read_text())
    usage = int((folder / controller.usage).read_text())
    statistics = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
    return limit - usage + int(statistics.get(controller.reclaimable, 0))
