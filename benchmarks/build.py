"""Times `kgrag build` beside a rival command, in one run.

    python benchmarks/build.py listings.jsonl -- python rival.py listings.jsonl

Memory is the peak of the summed resident sizes of all a command's processes.
"""

import argparse
import json
import platform
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil


def measure(command: list[str]) -> dict[str, float]:
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(
                peak, sum(own.memory_info().rss for own in (process, *process.children(recursive=True)))
            )
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{command[0]} failed.")
    return {"seconds": round(time.perf_counter() - started, 1), "gigabytes": round(peak / 1e9, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("listings")
    parser.add_argument("rival", nargs="+")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        own = measure(
            [str(Path(sys.executable).with_name("kgrag")), "build", args.listings, "-o", f"{scratch}/g.kg"]
        )
    hardware = f"{psutil.cpu_count()} cores, {platform.machine()}"
    print(json.dumps({"kgrag": own, "rival": measure(args.rival), "hardware": hardware}))


if __name__ == "__main__":
    main()
