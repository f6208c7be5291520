"""The worker's Python, run here under CPython."""

import json

import pytest

from autograder.browser.session import BrowserSession
from autograder.study.progress_store import ProgressStore

FIRST = {"kind": "check", "exercise": "first-check", "seed": None}


def build_request(screen, action="refresh", **fields):
    return json.dumps({"screen": screen, "message": {"action": action, "fields": fields}})


def send_request(session, *arguments, **fields):
    return json.loads(session.handle_request(build_request(*arguments, **fields)))


@pytest.fixture
def sessions(tmp_path):
    return [BrowserSession(str(tmp_path / name)) for name in "ab"]


def test_refresh_stores_nothing_and_typed_text_reaches_another_tab(sessions):
    one, other = sessions
    send_request(one, FIRST)
    assert one.export_changes() is None
    send_request(one, FIRST, "type", mean=["7/2"])
    other.sync_from_storage(one.export_changes(), has_unsaved_changes=False)
    assert send_request(other, FIRST)["typed"] == {"mean": ["7/2"]}
    assert other.export_changes() is None


def test_unsaved_changes_are_merged_with_the_stored_file(sessions):
    one, other = sessions
    tie = FIRST | {"exercise": "tie"}
    send_request(one, FIRST, "type", mean=["7/2"])
    send_request(other, tie, "type", nearest=["2"])
    one.sync_from_storage(other.export_changes(), has_unsaved_changes=True)
    both = ProgressStore.from_bytes(one.export_changes())
    assert both.read_draft(send_request(one, FIRST)["page"])["mean"] == ["7/2"]
    assert both.read_draft(send_request(one, tie)["page"])["nearest"] == ["2"]


@pytest.mark.parametrize("unsaved", [False, True])
def test_a_stored_record_that_cannot_be_used_is_never_replaced(sessions, unsaved):
    session = sessions[0]
    session.sync_from_storage(b"not a database" * 100, unsaved)
    assert "copy in this browser" in send_request(session, FIRST, "check", mean=["1"])["trouble"]
    assert session.export_changes() is None


def test_link_opens_its_own_version_regardless_of_earlier_navigation(sessions):
    one, other = sessions
    link = {"kind": "link", "exercise": "tie", "seed": "7"}
    assert send_request(one, link, "another")["address"] != "question.html?exercise=tie&seed=7"
    other.sync_from_storage(one.export_changes(), has_unsaved_changes=False)
    assert send_request(other, link)["address"] == "question.html?exercise=tie&seed=7"
    assert "no exercise" in send_request(other, link | {"exercise": "nothing"})["error"]


def test_only_checking_a_function_is_timed(sessions):
    function = FIRST | {"exercise": "write-standardize"}
    requests = [
        build_request(function, "check"),
        build_request(function, "hint"),
        build_request(FIRST, "check"),
    ]
    assert list(map(sessions[0].can_run_code, requests)) == [True, False, False]
