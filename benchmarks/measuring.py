"""Times a command, and finds the peak of the summed resident sizes of all its processes."""

import json
import platform
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import psutil

KGRAG = Path(sys.executable).with_name("kgrag")
HARDWARE = f"{psutil.cpu_count()} cores, {platform.machine()}, {psutil.virtual_memory().total / 1e9:.0f} GB"


def measure(*command: object, every: float = 0.2) -> tuple[dict[str, float], str]:
    """The figures, and the last line that the command wrote to either stream."""
    with TemporaryFile() as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(own.memory_info().rss for own in (process, *process.children(recursive=True)))
                )
            with suppress(psutil.TimeoutExpired):
                process.wait(every)
        seconds = time.perf_counter() - started
        output.seek(0)
        lines = output.read().decode().splitlines() or [""]
    if process.returncode:
        sys.exit("\n".join([f"{command} failed.", *lines[-20:]]))
    return {"seconds": round(seconds, 2), "gigabytes": round(peak / 1e9, 2)}, lines[-1]


def quickest(*command: object, runs: int = 5) -> float:
    """Seconds, for a command too short to watch."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        subprocess.run(list(map(str, command)), capture_output=True, check=True)
        times.append(time.perf_counter() - started)
    return round(min(times), 3)


def report(name: str, **figures: object) -> None:
    print(json.dumps({"what": name, **figures}), flush=True)
