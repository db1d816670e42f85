"""Weights for answers where only the cases whose first answers disagreed were asked again.

Plain means would be biased towards no gap. A case with a small gap often shows none at first, and
then keeps its zero, while one that does show it is diluted by further answers.

The first answers alone are unbiased, since every case has them. Within a cell, any of the answers
could as well have come first. So each answer is weighted by the chance that it would have been
among the first, given all answers and given that the first ones disagreed. That is the
Rao-Blackwell form of the first answers' mean: it has the same expectation, and less variance.
"""

import numpy as np
import scipy

from samecase.stats.arrays import Codes, Floats, Mask, one_of_each, recode, sums

_ROUNDING = 1e-9


def chances_of_being_first(blocks: Codes, cells: Codes, answers: Codes, is_first: Mask) -> Floats:
    """All arrays have the shape (rows,). A block was asked again as a whole, or not at all.

    A cell is one group in one block. `answers` is equal where two answers agree.
    """
    blocks = recode(blocks)
    cells = recode(blocks, cells)
    in_cell, first_in_cell = np.bincount(cells)[cells], sums(cells, is_first)[cells]
    alike = recode(cells, answers)
    alike_in_cell = np.bincount(alike)[alike]

    # The chance that the first answers of every cell in a row's block would all have been its own.
    counted = np.zeros(len(blocks), dtype=bool)
    counted[one_of_each(alike)] = True
    counted &= alike_in_cell >= first_in_cell
    in_logs = _log_choose(alike_in_cell, first_in_cell) - _log_choose(in_cell, first_in_cell)
    answer_in_block = recode(blocks, answers)
    cells_in_block = np.bincount(blocks[one_of_each(cells)])[blocks]
    is_possible = sums(answer_in_block, counted)[answer_in_block] == cells_in_block
    all_alike = np.exp(sums(answer_in_block, in_logs * counted))[answer_in_block] * is_possible

    each_answer = one_of_each(answer_in_block)
    disagreeing = 1 - sums(blocks[each_answer], all_alike[each_answer])[blocks]
    first_and_disagreeing = first_in_cell / in_cell - all_alike * first_in_cell / alike_in_cell
    first_and_disagreeing[first_and_disagreeing < _ROUNDING] = 0

    was_asked_again = (sums(blocks, ~is_first) > 0)[blocks] & (disagreeing > _ROUNDING)
    chances = is_first.astype(np.float64)
    np.divide(first_and_disagreeing, disagreeing, out=chances, where=was_asked_again)
    return chances


def _log_choose(n: Codes, k: Floats) -> Floats:
    """Finite, and meaningless, where n is less than k."""
    return np.asarray(
        scipy.special.gammaln(n + 1)
        - scipy.special.gammaln(k + 1)
        - scipy.special.gammaln(np.maximum(n - k, 0) + 1)
    )
