"""A sparse matrix as a plain list of its entries. With a few to a row, one flat loop beats a loop for each row."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.jit import compiled, unsigned
from graphrec.text.inference import Floats
from graphrec.text.rows import Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Entries(NamedTuple):
    rows: NDArray[np.int32]
    columns: NDArray[np.int32]
    values: Floats
    shape: tuple[int, int]

    @classmethod
    def of(cls, matrix: csr_array) -> Entries:
        return cls.of_rows(matrix, np.arange(matrix.shape[0]))

    @classmethod
    def of_rows(cls, matrix: csr_array, rows: Ints) -> Entries:
        """Of `matrix[rows]`."""
        return cls(*_listed(matrix.indptr, matrix.indices, matrix.data, rows), (len(rows), matrix.shape[1]))

    def times(self, vector: Floats) -> Floats:
        """`matrix @ vector`."""
        return _spread(vector, self.columns, self.values, self.rows, self.shape[0])

    def weighted(self, weights: Floats) -> Floats:
        """`weights @ matrix`."""
        return _spread(weights, self.rows, self.values, self.columns, self.shape[1])


@compiled
def _listed(
    starts: NDArray[np.integer], columns: NDArray[np.integer], values: Floats, rows: Ints
) -> tuple[NDArray[np.int32], NDArray[np.int32], Floats]:
    size = 0
    for row in rows:
        size += starts[row + 1] - starts[row]
    its_rows, its_columns, its_values, count = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size), 0
    for place, row in enumerate(rows):
        for entry in range(starts[row], starts[row + 1]):
            its_rows[count], its_columns[count], its_values[count] = place, columns[entry], values[entry]
            count += 1
    return its_rows, its_columns, its_values


@compiled
def _spread(given: Floats, sources: NDArray[np.int32], values: Floats, targets: NDArray[np.int32], size: int) -> Floats:
    total = np.zeros(size)
    for entry in range(len(values)):
        total[unsigned(targets[entry])] += values[entry] * given[unsigned(sources[entry])]
    return total
