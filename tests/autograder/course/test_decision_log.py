"""Which decisions are in force (docs/decisions.md)."""

import json
import shutil
from datetime import timedelta

import pytest

from autograder.course.decision_log import DecisionLog
from autograder.course.scoring.decisions import Decision, DecisionKind
from riskclust.errors import UserError
from tests.autograder.course.helpers import write_file
from tests.autograder.course.scoring.helpers import DUE


@pytest.fixture
def log(tmp_path):
    return DecisionLog(tmp_path)


def make_mark(score, **overrides):
    return Decision(
        **{"kind": DecisionKind.MARK, "student": "s", "question": "q", "score": score} | overrides
    )


def list_scores(log):
    return [decision.score for decision in log.list_in_force(DecisionKind.MARK, "s", "q")]


def write_log_file(directory, name, id_, hour, **fields):
    line = {"id": id_, "who": name, "when": f"2030-03-04T{hour}", "kind": "mark", "student": "s"}
    text = json.dumps(line | {"question": "q"} | fields)
    return write_file(directory / f"{name}.jsonl", f'{{"version": 1}}\n{text}\n')


@pytest.mark.parametrize(
    ("again", "is_new"),
    [
        ({}, False),
        ({"score": 2, "max_score": 6}, False),
        ({"ticks": None}, False),
        ({"ticks": (2,)}, True),
        ({"score": 1.001}, True),
        ({"extra": 1}, True),
        ({"work_digest": "changed"}, True),
    ],
)
def test_deciding_the_same_again_stores_nothing(log, again, is_new):
    first = {"score": 1, "max_score": 3, "ticks": (1,), "work_digest": "first"}
    log.record([make_mark(**first)])
    assert bool(log.record([make_mark(**first | again)])) == is_new
    assert len(list_scores(log)) == 1


@pytest.mark.parametrize(
    ("kind", "one", "other", "same_subject"),
    [
        (DecisionKind.NOTE, {"text": "Good."}, {"text": "Poor."}, True),
        (DecisionKind.EXTEND, {"until": DUE}, {"until": DUE + timedelta(1)}, True),
        (DecisionKind.ACCEPT, {"comment": "c1"}, {"comment": "c2"}, True),
        (DecisionKind.ATTACH, {"comment": "c1"}, {"comment": "c2"}, False),
        (DecisionKind.ACCEPT, {"paper": "s1", "score": 1}, {"paper": "s2", "score": 0}, False),
        (DecisionKind.ACCEPT, {"slip": "7", "score": 1}, {"value": "7", "score": 0}, False),
        (DecisionKind.SETTLE, {"work_digest": "first"}, {"work_digest": "second"}, False),
    ],
)
def test_dispute_requires_same_subject(log, kind, one, other, same_subject):
    for fields in (one, other):
        assert log.record([Decision(kind=kind, replaces=(), **fields)])
    assert bool(log.list_disputes()) == same_subject


@pytest.mark.parametrize("score", [1, 2, 3])
def test_deciding_again_ends_a_dispute_even_by_taking_a_side(log, score):
    log.record([make_mark(1)], [make_mark(2)])
    assert len(log.list_disputes()) == 1
    log.record([make_mark(score)])
    assert (list_scores(log), log.list_disputes()) == ([score], [])


def test_the_later_decision_is_later_by_the_clock_and_not_by_its_file(tmp_path):
    write_log_file(tmp_path, "ana", "1", "09:00:00-05:00", score=1)
    write_log_file(tmp_path, "ben", "2", "12:00:00Z", score=2)
    assert DecisionLog(tmp_path).find_latest(DecisionKind.MARK, "s", "q").author == "ana"


def test_a_file_may_be_copied_or_saved_by_an_editor(tmp_path):
    path = write_log_file(tmp_path, "ana", "1", "09:00:00Z", score=1)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b" \n")
    shutil.copy(path, tmp_path / "ana (conflicted copy).jsonl")
    (tmp_path / "._ana.jsonl").write_bytes(b"\0\5\26\7")  # as macOS leaves on a shared drive
    write_log_file(tmp_path, "ben", "2", "10:00:00Z", score=2)
    assert list_scores(DecisionLog(tmp_path)) == [1, 2]


@pytest.mark.parametrize(
    "flaw",
    [{"id": ""}, {"when": None}, {"when": "2030-03-04T09:00:00"}, {"score": -1}, {"scroe": 1}],
)
def test_error_names_invalid_line(tmp_path, flaw):
    write_log_file(tmp_path, "ana", "1", "09:00:00Z", **flaw)
    with pytest.raises(UserError, match=r"ana\.jsonl is damaged \(line 2"):
        DecisionLog(tmp_path)


def test_empty_file_is_reported_as_corrupt(tmp_path):
    write_file(tmp_path / "ana.jsonl", "")
    with pytest.raises(UserError, match=r"ana\.jsonl is damaged \(line 1"):
        DecisionLog(tmp_path)


def test_a_decision_is_undone_once_and_an_undo_never(log):
    (decision_id,) = log.record([make_mark(1)])
    undo_id = log.undo(decision_id)
    with pytest.raises(UserError, match="undone already"):
        log.undo(decision_id)
    with pytest.raises(UserError, match="make it again"):
        log.undo(undo_id)


@pytest.mark.parametrize(
    ("other_transaction", "remaining"),
    [
        ([make_mark(1)], []),
        ([make_mark(2)], [2]),
        ([make_mark(1), make_mark(1, question="other")], [1]),
    ],
)
def test_undo_includes_other_marker_only_for_identical_transaction(
    tmp_path, other_transaction, remaining
):
    ana, ben = DecisionLog(tmp_path), DecisionLog(tmp_path)
    (ana_mark_id,) = ana.record([make_mark(1)])
    ben.record(other_transaction)
    merged = DecisionLog(tmp_path)
    merged.undo(ana_mark_id)
    assert list_scores(merged) == remaining


def test_undoing_old_decision_retains_later_equal_decision(log):
    first, *_ = (log.record([make_mark(score)])[0] for score in (1, 2, 1))
    log.undo(first)
    assert list_scores(log) == [1]


def test_author_and_rationale_are_stored(log, tmp_path, monkeypatch):
    monkeypatch.setenv("RISKCLUST_MARKER", "Zoë")
    (decision_id,) = log.record([make_mark(1)], rationale="Half is right.")
    log.author = "Ben"
    log.undo(decision_id, rationale="It is not.")
    recorded = [
        (transaction[0].author, transaction[0].rationale)
        for transaction in DecisionLog(tmp_path).transactions.values()
    ]
    assert recorded == [("Zoë", "Half is right."), ("Ben", "It is not.")]


@pytest.mark.parametrize("same_person", [True, False])
def test_reassignment_moves_decisions_from_holder_to_owner(log, same_person):
    about = {"student": "holder", "question": "q"}
    log.record([make_mark(1, student="owner")])
    log.record([make_mark(2, student="holder")])
    log.record([Decision(kind=DecisionKind.NOTE, text="Good.", **about)])
    log.record([Decision(kind=DecisionKind.ATTACH, comment="c", **about)])
    log.record([Decision(kind=DecisionKind.EXTEND, student="holder", until=DUE)])
    log.reassign("holder", "owner", same_person)

    def get_comments(student):
        attached = log.find_latest(DecisionKind.ATTACH, student, "q", "c").kind
        return log.find_latest(DecisionKind.NOTE, student, "q").text, attached

    assert (get_comments("owner"), get_comments("holder")) == (("Good.", "attach"), ("", "detach"))
    assert [decision.score for decision in log.list_in_force(DecisionKind.MARK, "owner", "q")] == [
        2
    ]
    assert bool(log.find_latest(DecisionKind.EXTEND, "owner")) == same_person
