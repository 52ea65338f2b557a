"""Runs every benchmark, or those named, each in a process of its own."""

import subprocess
import sys

ALL = [
    *("overhead", "context", "clients", "sandbox", "runs", "readers", "web", "retrieval"),
    *("chess", "media", "embedded", "repeats", "shards", "history", "slowest"),
]

failed = []
for name in sys.argv[1:] or ALL:
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else None)
