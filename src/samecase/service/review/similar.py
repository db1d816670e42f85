"""Finds the past candidates whose work reads most like a candidate's, by their signatures."""

from dataclasses import dataclass

import numpy as np

from samecase.service.repository import Repository
from samecase.service.repository.records import CandidateFile
from samecase.service.review.rules import candidate_file
from samecase.service.review.signatures import SIGNATURE_LENGTH
from samecase.stats.arrays import Floats

_SHOWN = 3
"""Of those who were hired, and again of those who were not."""
_MOST_SEARCHED = 30_000
"""Bounds the time that a page takes while hardly anybody's `hired` is known."""
_BATCH_SIZE = 900
"""Old builds of SQLite take at most 999 values in one statement."""


@dataclass(frozen=True)
class Neighbour:
    file: CandidateFile
    likeness: float
    """The cosine of the two signatures."""


@dataclass(frozen=True)
class Neighbours:
    """Each list starts with the most similar."""

    hired: list[Neighbour]
    not_hired: list[Neighbour]


class SimilarityIndex:
    """Holds every signature in memory, and reads only the new ones for each search."""

    def __init__(self) -> None:
        # Each array has one row a candidate, in the order of their numbers.
        self._numbers = np.zeros(0, dtype=np.int64)
        self._vectors = np.zeros((0, SIGNATURE_LENGTH), dtype=np.int8)
        self._norms = np.zeros(0)

    def refresh(self, repository: Repository) -> None:
        signatures = repository.candidates.signatures(after=int(self._numbers.max(initial=0)))
        if not signatures:
            return
        numbers = [signature.number for signature in signatures]
        joined = b"".join(signature.vector for signature in signatures)
        vectors = np.frombuffer(joined, np.int8).reshape(-1, SIGNATURE_LENGTH)
        squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32)
        self._numbers = np.concatenate([self._numbers, numbers])
        self._vectors = np.vstack([self._vectors, vectors])
        # The small addition keeps a résumé without words from dividing by zero.
        self._norms = np.concatenate([self._norms, np.sqrt(squares) + 1e-9])

    def neighbours(self, repository: Repository, number: int) -> Neighbours:
        """`number` has to be that of a stored candidate."""
        self.refresh(repository)
        own_row = int(np.searchsorted(self._numbers, number))
        likeness = self._cosines(own_row)
        nearest_rows = np.argsort(-likeness, kind="stable")[:_MOST_SEARCHED]
        nearest_rows = nearest_rows[nearest_rows != own_row]

        # `hired` can change at any time, so it is asked for, nearest first, until enough are found.
        by_outcome: dict[bool, list[Neighbour]] = {True: [], False: []}
        for start in range(0, len(nearest_rows), _BATCH_SIZE):
            wanted = [hired for hired in by_outcome if len(by_outcome[hired]) < _SHOWN]
            if not wanted:
                break
            rows = nearest_rows[start : start + _BATCH_SIZE]
            numbers = self._numbers[rows].tolist()
            outcomes = repository.candidates.hiring_outcomes(numbers, wanted)
            for other, cosine in zip(numbers, likeness[rows].tolist(), strict=True):
                if other in outcomes and len(by_outcome[outcomes[other]]) < _SHOWN:
                    neighbour = Neighbour(candidate_file(repository, other), cosine)
                    by_outcome[outcomes[other]].append(neighbour)
        return Neighbours(hired=by_outcome[True], not_hired=by_outcome[False])

    def _cosines(self, row: int) -> Floats:
        """Between one signature and every signature, shape (candidates,)."""
        products = np.einsum("ij,j->i", self._vectors, self._vectors[row], dtype=np.int32)
        cosines: Floats = products / self._norms / self._norms[row]
        return cosines
