"""Do the vectors mean something? How often a value's nearest neighbours share its commonest companion.

python benchmarks/vectors.py watches.kg --category Watches --aspect "Reference number" --shares Model
"""

import argparse
import json
from pathlib import Path

import numpy as np

from kgrag.answering.catalogue import Catalogue
from kgrag.context.templates import Templates
from kgrag.storage.folder import Version

NEAREST = 5


def agreement(vectors: np.ndarray, groups: np.ndarray) -> float:
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = unit @ unit.T
    np.fill_diagonal(cosines, -2)
    nearest = np.argpartition(-cosines, NEAREST, axis=1)[:, :NEAREST]
    return round(100 * float((groups[nearest] == groups[:, None]).mean()), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("graph", type=Path)
    for option in ("--category", "--aspect", "--shares"):
        parser.add_argument(option, required=True)
    args = parser.parse_args()
    version = Version(args.graph)
    category = Catalogue(version.path, version.manifest, Templates()).named(args.category)
    values, companions = (
        category.nodes.values_of(category.nodes.require_aspect(a)) for a in (args.aspect, args.shares)
    )
    together = category.evidence.statistics.together[
        values.start : values.stop, companions.start : companions.stop
    ].toarray()
    kept = together.any(axis=1)
    vectors, groups = category.vectors.entities[values][kept], together.argmax(axis=1)[kept]
    random = np.random.default_rng(0).normal(size=vectors.shape)
    print(
        json.dumps(
            {
                "values": len(groups),
                "rdf2vec": agreement(vectors, groups),
                "random": agreement(random, groups),
            }
        )
    )


if __name__ == "__main__":
    main()
