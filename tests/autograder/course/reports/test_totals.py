"""One student's total for the term (docs/totals.md)."""

import pytest

from autograder.course.reports.totals import (
    AssignmentColumn,
    AssignmentMark,
    SubmissionStanding,
    TotalRules,
    compute_total,
)


def compute_sample_total(rules=None, **work):
    """Each assignment is given as its score or its standing, and its maximum."""
    columns = []
    for name, (mark, max_score) in work.items():
        if isinstance(mark, int | float):
            mark = AssignmentMark(SubmissionStanding.GRADED, mark)
        entry = (
            mark if isinstance(mark, AssignmentMark) else AssignmentMark(SubmissionStanding(mark))
        )
        columns.append(AssignmentColumn(name, max_score, {"s": entry}))
    result = compute_total("s", columns, rules or TotalRules())
    assert result.student == "s"
    return result


@pytest.mark.parametrize("standing", ["review", "unreadable", "ungraded", "unmatched"])
def test_pending_work_blocks_total_unless_weight_is_zero(standing):
    work = {"a": (1, 3), "b": (standing, 10)}
    waiting = compute_sample_total(TotalRules(drop_lowest=1), **work)
    assert (waiting.status, waiting.note) == ("waiting", "Waiting for b.")
    assert (waiting.total, waiting.percent) == (None, None)
    final = compute_sample_total(TotalRules({"a": 3, "b": 0}), **work)
    assert (final.status, final.percent) == ("final", 33.33)


@pytest.mark.parametrize(
    ("rules", "work", "dropped"),
    [
        (TotalRules(drop_lowest=1), {"a": (1, 2), "b": (5, 10), "c": (2, 4)}, "b"),
        (TotalRules({"a": 9, "b": 1}, 1), {"a": (1, 2), "b": (5, 10)}, "a"),
        (
            TotalRules(drop_lowest=1),
            {"a": (0.3, 1), "b": (0.1 + 0.8, 3)},
            "b",
        ),  # a tie but for floats
        (TotalRules(drop_lowest=1), {"a": (1, 10), "b": ("missing", 5), "c": ("excused", 20)}, "b"),
        (TotalRules(drop_lowest=2), {"a": (3, 4), "b": (1, 4), "c": (2, 4)}, "b, c"),
        (
            TotalRules(drop_lowest=2, never_drop=["c"]),
            {"a": (4, 4), "b": (3, 4), "c": (0, 4)},
            "b, a",
        ),
        (TotalRules(drop_lowest=1), {"a": (1, 4), "b": ("excused", 4), "c": (0, 0)}, ""),
    ],
)
def test_lowest_is_dropped_and_tie_drops_larger_weight(rules, work, dropped):
    assert compute_sample_total(rules, **work).note == (dropped and f"Dropped: {dropped}.")


def test_nothing_earned_is_0_percent_and_nothing_counted_is_none():
    assert compute_sample_total(a=("missing", 4)).percent == 0
    excused = compute_sample_total(TotalRules(drop_lowest=1), a=("excused", 4))
    assert (excused.status, excused.total, excused.percent) == ("final", None, None)


def test_a_total_is_open_while_missing_work_may_come_even_if_that_is_dropped():
    early = AssignmentMark(SubmissionStanding.MISSING, caveat="b is not due yet.")
    result = compute_sample_total(TotalRules(drop_lowest=1), a=(1, 4), b=(early, 4))
    assert (result.status, result.total, result.note) == (
        "open",
        1,
        "Dropped: b. b is not due yet.",
    )
