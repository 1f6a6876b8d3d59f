"""Builds and updates the synthetic marketplace of marketplace.py.

    python benchmarks/scale.py FOLDER 100000 1000000 --updates

Updates and a cold answer are measured on the last size. A million listings need 25 GB of disk with --updates.
"""

import argparse
import shutil
from pathlib import Path

import marketplace
from measuring import HARDWARE, KGRAG, measure, quickest, report

import kgrag

FEW = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="for scratch files")
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--updates", action="store_true")
    args = parser.parse_args()
    args.folder.mkdir(exist_ok=True)
    graph, file = args.folder / "marketplace.kg", args.folder / "listings.jsonl"
    report("hardware", hardware=HARDWARE)
    for size in args.sizes:
        shutil.rmtree(graph, ignore_errors=True)
        counts = dict(enumerate(marketplace.sizes(size)))
        figures, _ = measure(KGRAG, "build", marketplace.write(file, counts), "-o", graph, every=1)
        info, disk = kgrag.open(graph).info(), sum(own.stat().st_size for own in graph.rglob("*"))
        each = {"nodes": info.nodes // info.categories, "pairs": info.edges // 2 // info.categories}
        report(f"build {size:,}", **figures, in_each_category=each, disk_gigabytes=round(disk / 1e9, 1))
    if not args.updates:
        return
    measure(KGRAG, "demo", "-o", args.folder / "demo.kg")
    title = next(marketplace.Category(50).listings(range(1), marketplace.np.random.default_rng(1)))["title"]
    cold = {
        "marketplace": quickest(KGRAG, "extract", graph, title),
        "demo": quickest(KGRAG, "extract", args.folder / "demo.kg", "Apple 6.1 inch A17 pro"),
    }
    report("open and answer once", **cold)
    few = dict.fromkeys((10, 60, 150), size // 100 // FEW)
    for seed, (name, changed) in enumerate(
        {f"in {FEW} categories": few, "in all": {n: c // 100 for n, c in counts.items()}}.items(), 1
    ):
        report(
            f"update 1% {name}",
            **measure(KGRAG, "update", graph, marketplace.write(file, changed, seed), every=1)[0],
        )


if __name__ == "__main__":
    main()
