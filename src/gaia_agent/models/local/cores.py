"""How many threads a local model should use."""

import math
import os
from pathlib import Path


def usable_cores(logical: int, system: Path = Path("/sys")) -> int:
    """The fast cores that this process may use. llama.cpp is very slow with more threads."""
    twins = system / "devices/system/cpu/smt/active"
    all_real = twins.is_file() and twins.read_text().strip() == "0"
    # The other half are hyperthreads or efficiency cores, which hold the rest back.
    limits = [logical if all_real or logical <= 4 else max(4, logical // 2)]
    if affinity := getattr(os, "sched_getaffinity", None):
        limits.append(len(affinity(0)))
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            text = " ".join((system / "fs/cgroup" / name).read_text() for name in names)
            quota, period = map(int, text.split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            limits.append(math.ceil(quota / period))
    return max(1, min(limits))
