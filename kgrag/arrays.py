"""Array types, and the few array operations that several stages share."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = csr_array


def incidence(rows: Sequence[Iterable[int]], width: int) -> Sparse:
    """A matrix with a one in each column that a row lists."""
    columns = [sorted(set(row)) for row in rows]
    indptr = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    indices = np.fromiter(chain.from_iterable(columns), np.int32, indptr[-1])
    return csr_array((np.ones(len(indices), np.float32), indices, indptr), shape=(len(rows), width))


def row(matrix: Sparse, index: int) -> tuple[Ints, Floats]:
    """The columns and values of one row, without the cost of slicing a SciPy matrix."""
    entries = slice(matrix.indptr[index], matrix.indptr[index + 1])
    return matrix.indices[entries], matrix.data[entries]


def top(scores: Floats | Ints, count: int) -> Ints:
    """Positions of the highest positive scores, best first. Ties go to the lower position."""
    if count <= 0:
        return np.empty(0, np.intp)
    kept = (scores > 0).nonzero()[0]
    if len(kept) > 2 * count:
        kept = (scores >= np.partition(scores[kept], -count)[-count]).nonzero()[0]
    return kept[(-scores[kept]).argsort(kind="stable")[:count]]


def cells(matrix: Sparse, rows: Ints, columns: Ints, kind: type = np.float32) -> NDArray[Any]:
    """The entries at these rows and columns, pair by pair."""
    if len(rows) > 2_000 and matrix.nnz > 20 * matrix.shape[0]:
        # SciPy scans a long row for each entry, unless it is asked for a good part of the matrix.
        used, rows = np.unique(rows, return_inverse=True)
        matrix = matrix[used]
    return np.asarray(matrix[rows, columns] if len(rows) else [], kind)


def rows_of(matrix: Sparse) -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def with_data(matrix: Sparse, data: NDArray[Any]) -> Sparse:
    """A matrix with the same entries and other values."""
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def tally(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """A matrix with a one at each of these places, however often a place is given."""
    matrix = csr_array(
        (np.ones(len(rows), np.float32), (rows.astype(np.int32), columns.astype(np.int32))), shape=shape
    )
    matrix.data[:] = 1
    return matrix


def ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every position of every range, and with it the number of its range."""
    sizes = stops - starts
    owners = np.repeat(np.arange(len(starts)), sizes)
    return owners, np.arange(len(owners)) + (stops - np.cumsum(sizes))[owners]


def expand(indptr: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """For every entry of the chosen rows of a ragged array: which choice it is in, and its position."""
    return ranges(indptr[rows], indptr[rows + 1])


def locate(ordered: NDArray[Any], wanted: NDArray[Any]) -> tuple[Ints, Bools]:
    """Where each wanted item is in a sorted array, and whether it is there at all."""
    if not len(ordered):
        return np.zeros(wanted.shape, np.intp), np.zeros(wanted.shape, bool)
    places = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return places, ordered[places] == wanted


def highest(groups: Ints, values: NDArray[Any], size: int) -> Floats:
    """The highest value in each group, and zero for an empty one."""
    best = np.zeros(size, np.float32)
    np.maximum.at(best, groups, values.astype(np.float32))
    return best


def lead(groups: Ints, values: NDArray[Any], size: int) -> Floats:
    """How far each value is ahead of the highest other one in its group."""
    best = highest(groups, values, size)
    leads = values >= best[groups]
    second = highest(groups, values * ~leads, size)
    alone = np.bincount(groups, leads, size) == 1
    return np.asarray(values - np.where(leads & alone[groups], second[groups], best[groups]))


def ranks(groups: Ints, scores: NDArray[Any]) -> Ints:
    """Each item's place in its group, with zero for the highest score."""
    order = np.lexsort((-scores, groups))
    ordered = groups[order]
    places = np.empty(len(order), np.intp)
    places[order] = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    return places
