"""Runs every benchmark, or those named, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

ALL = {
    path.stem: f"benchmarks.{path.parent.name}.{path.stem}"
    for path in sorted(Path(__file__).parent.glob("*/[!_]*.py"))
}

failed = []
for name in sys.argv[1:] or ALL:
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", ALL[name]]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else None)
