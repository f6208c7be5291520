"""Find total and subtotal rows by their arithmetic, whatever their labels.

A column's largest values are the candidates. Each is matched to the adjacent rows that sum to it,
and the other totals of the same columns are collected. They are reported if the estimated
probability of such matches in ordinary data is below MAX_CHANCE.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from riskclust.tables.numbers import is_number

MAX_CHANCE = 0.01
PARTIAL_MATCH_PENALTY = 10  # for a row that is not the sum in every column where it has a number
MAX_CANDIDATE_CHANCE = 0.2  # a weaker match is not examined further
MAX_CANDIDATES = 5  # per column and direction; the first few may be totals of totals
MAX_ROUNDING_ERROR = 0.01  # relative to the total
NEARBY_ROWS = 500  # on each side of a total, to compare its other cells with
ANOMALY_CHANCE = 0.1  # that ordinary data has exactly one row with a given anomaly


class TotalRow(NamedTuple):
    """`row` is the sum of the rows from `start` up to it."""

    start: int
    row: int


def find_total_rows(numbers: Sequence[np.ndarray], texts: Sequence[np.ndarray]) -> list[int]:
    """Return the indices of the rows that sum the rows above them, or else those below them.

    `numbers` holds the numeric columns, with NaN for a missing value, and `texts` the others.
    """
    if not numbers or (row_count := len(numbers[0])) < 3:
        return []
    filled = [np.nan_to_num(x) if not math.isfinite(x.sum()) else x for x in numbers]
    peaks = [max(x.argmax(), x.argmin(), key=lambda i: abs(float(x[i]))) for x in filled]
    for step in (1, -1):
        table = _Table(numbers, filled, texts, [int(peak) for peak in peaks], step)
        for candidate in dict.fromkeys(table.find_candidates()):
            if totals := table.confirm_totals(candidate):
                return sorted(range(row_count)[::step][total.row] for total in totals)
    return []


class _Table:
    """The columns from top to bottom (`step` 1) or from bottom to top (`step` -1)."""

    def __init__(
        self,
        numbers: Sequence[np.ndarray],
        filled: Sequence[np.ndarray],
        texts: Sequence[np.ndarray],
        peaks: list[int],
        step: int,
    ) -> None:
        self.numbers, self.filled = [x[::step] for x in numbers], [x[::step] for x in filled]
        self.values = [x.data for x in self.filled]  # memoryviews, which index quickly
        self.texts, self.step, self.row_count = texts, step, len(numbers[0])
        self.peaks = [range(self.row_count)[::step][peak] for peak in peaks]

    def find_candidates(self) -> Iterator[TotalRow]:
        """Yield the rows that may be the sum of the preceding rows in at least one column."""
        for column, values, index in zip(self.filled, self.values, self.peaks, strict=True):
            if math.isclose(column.sum(), 2 * values[-1], rel_tol=MAX_ROUNDING_ERROR):
                yield TotalRow(0, self.row_count - 1)
            for _ in range(MAX_CANDIDATES):
                if index < 2 or not values[index]:
                    break
                if (start := _find_start(values, index)) is not None:
                    yield TotalRow(start, index)
                before = column[:index][:: self.step]  # in memory order, which is faster
                position = before.argmax() if values[index] > 0 else before.argmin()
                index = range(index)[:: self.step][position]

    def confirm_totals(self, candidate: TotalRow) -> list[TotalRow]:
        """Return `candidate` and the other totals of its columns, or [] if chance explains them."""
        start, index = candidate
        chances = {j: _estimate_match_chance(x, candidate) for j, x in enumerate(self.values)}
        columns = [j for j, chance in chances.items() if chance < 1]
        stated_count = sum(bool(x[index]) for x in self.values)
        choices = math.comb(stated_count, len(columns))
        if not columns or choices * math.prod(chances.values()) > MAX_CANDIDATE_CHANCE:
            return []
        searches = (self._collect_totals(first, columns) for first in (0, start))
        totals = next((x for x in searches if candidate in x), [candidate])
        is_data = np.ones(self.row_count, dtype=bool)
        is_data[[total.row for total in totals]] = False
        columns = self._select_independent(sorted(columns, key=chances.__getitem__), is_data)
        # Logarithms, because the product over thousands of subtotals would underflow.
        log_chance = math.log(choices * self._estimate_anomaly_chance(candidate, is_data))
        if choices > 1:
            log_chance += math.log(PARTIAL_MATCH_PENALTY)
        if totals[0].start:
            log_chance += math.log(min(self.row_count / (index - start), 2 * MAX_CANDIDATES))
        for total in totals[:50]:
            if (size := total.row - total.start) > 1:
                positions = 1 if size == self.row_count - 1 else size
                parts = max(int(np.count_nonzero(self.filled[j][slice(*total)])) for j in columns)
                log_chance += math.log(positions / max(parts - 1, 1))
                log_chance += sum(
                    math.log(self._estimate_chance(j, total, is_data)) for j in columns
                )
        return totals if log_chance < math.log(MAX_CHANCE) else []

    def _collect_totals(self, start: int, columns: list[int]) -> list[TotalRow]:
        """Return the totals of consecutive blocks from `start`, and the totals of those totals."""
        values = [self.values[j] for j in columns]
        limit = 2 * abs(values[0][self.peaks[columns[0]]])
        totals: list[TotalRow] = []
        open_totals: list[int] = []  # not yet summed by a higher total
        running = 0.0
        for index in range(start, self.row_count):
            if index > start and math.isclose(
                running, values[0][index], rel_tol=MAX_ROUNDING_ERROR
            ):
                is_total = all(_is_sum(x[start:index].tolist(), x[index]) for x in values)
                if is_total and any(x[index] for x in values):
                    totals.append(TotalRow(start, index))
                    open_totals.append(index)
                    start, running = index + 1, 0.0
                    continue
            if index == start and (count := _count_summed(values, open_totals, index)):
                totals.append(TotalRow(index, index))
                open_totals[-count:] = [index]
                start += 1
            elif abs(running := running + values[0][index]) > limit:
                break
        return totals

    def _select_independent(self, columns: list[int], is_data: np.ndarray) -> list[int]:
        """Drop each column that is a linear combination of earlier ones, as it must match too."""
        rows = np.flatnonzero(is_data[:1000])
        sample = np.array([self.filled[j][rows] for j in columns], dtype=float).T
        sample /= np.maximum(abs(sample).max(axis=0), np.finfo(float).tiny)
        residuals = abs(np.linalg.qr(sample, mode="r").diagonal())
        is_independent = residuals > 0.01 * np.linalg.norm(sample, axis=0)[: len(residuals)]
        return [j for j, keep in zip(columns, is_independent, strict=False) if keep] or columns[:1]

    def _estimate_chance(self, j: int, total: TotalRow, is_data: np.ndarray) -> float:
        """Estimate the chance of a match in column `j`: at least the frequency of its value."""
        frequency = np.count_nonzero((self.filled[j] == self.values[j][total.row]) & is_data)
        return max(_estimate_match_chance(self.values[j], total), frequency / self.row_count)

    def _estimate_anomaly_chance(self, total: TotalRow, is_data: np.ndarray) -> float:
        """Estimate the chance of an empty cell, word or label that no nearby data row has."""
        nearby = np.arange(
            max(total.row - NEARBY_ROWS, 0), min(total.row + NEARBY_ROWS, self.row_count)
        )
        nearby = nearby[is_data[nearby]]
        anomalies = {
            "missing"
            for x in self.numbers
            if np.isnan(x[total.row]) and not np.isnan(x[nearby]).any()
        }
        for text in self.texts:
            cells = text[:: self.step]
            cell, others = cells[total.row].strip(), cells[nearby]
            if (others == cells[total.row]).any():
                continue
            if not cell:
                anomalies.add("missing")
            elif not is_number(cell) and all(map(is_number, others[:100])):
                anomalies.add("word among numbers")
            elif total.row - total.start > 2 and len(set(cells[slice(*total)])) == 1:
                anomalies.add("label after a group")
        return (ANOMALY_CHANCE / (len(nearby) + 1)) ** len(anomalies)


def _find_start(values: Any, index: int) -> int | None:
    """Return the first of two or more rows before `index` that sum to its value, or None."""
    target, running = values[index], values[index - 1]
    best, min_error, limit = None, MAX_ROUNDING_ERROR * abs(target), 2 * abs(target)
    for start in range(index - 2, -1, -1):
        running += values[start]
        if (error := abs(running - target)) <= min_error:
            best, min_error = start, error
        elif abs(running) > limit:
            break
    if best is None or not _is_sum(values[best:index].tolist(), target):
        return None
    return best


def _count_summed(values: Sequence[Sequence[float]], totals: list[int], index: int) -> int:
    """Return how many of the last `totals` sum to row `index`, or 0."""
    running = 0.0
    for count, total in enumerate(reversed(totals), 1):
        running += values[0][total]
        if math.isclose(running, values[0][index], rel_tol=MAX_ROUNDING_ERROR):
            if all(_is_sum([x[i] for i in totals[-count:]], x[index]) for x in values):
                return count
        elif abs(running) > 2 * abs(values[0][index]):
            break
    return 0


def _is_sum(parts: Sequence[float], total: float) -> bool:
    """Return whether `parts` sum to `total`, allowing for the rounding of each part."""
    error = abs(sum(parts) - total)
    if error <= 1e-9 * abs(total) or error > MAX_ROUNDING_ERROR * abs(total):
        return error <= 1e-9 * abs(total)
    return error <= math.sqrt(len(parts) + 1) * 10.0 ** -_count_decimals(parts)


def _estimate_match_chance(values: Any, total: TotalRow) -> float:
    """Estimate the chance that an unrelated value is this near the sum, or 1 if it is no sum."""
    parts, value = values[slice(*total)].tolist(), values[total.row]
    if not value or not _is_sum(parts, value) or len(parts) - parts.count(0) < 2:
        return 1.0
    scale = 10 ** _count_decimals(parts)
    resolution = math.gcd(*(round(x * scale) for x in parts)) / scale
    return min(max((resolution + 2 * abs(sum(parts) - value)) / abs(value), 1e-9), 0.99)


def _count_decimals(values: Sequence[float]) -> int:
    return next((n for n in range(9) if all(round(x, n) == x for x in values[:200])), 9)
