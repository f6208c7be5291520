"""Decks and worksheets made from exercises."""

import pytest
from click.testing import CliRunner

from autograder.bank import BANK
from autograder.cli import main
from autograder.publish.exercises import iter_exercise_slides
from autograder.publish.slides import render_deck
from autograder.publish.typeset import typeset_pages
from tests.autograder.publish.inspection import find_faults, needs_node, open_page

pytestmark = needs_node


@pytest.fixture
def run_cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments)


@pytest.mark.thorough
def test_the_slides_of_every_exercise_fit(tmp_path, browser):
    slides = [
        slide for exercise in BANK.values() for slide in iter_exercise_slides(exercise.question(7))
    ]
    path = tmp_path / "all.html"
    path.write_text(
        typeset_pages({"": render_deck("All", "", slides, allow_continuation=True)})[""],
        encoding="utf-8",
    )
    assert find_faults(browser, path) == []


def test_a_deck_asks_each_step_before_it_answers(run_cli, tmp_path, browser):
    assert run_cli("slides", "new-profile").exit_code == 0
    with open_page(browser, tmp_path / "new-profile-slides.html") as (page, faults):
        page.evaluate("Reveal.slide(2)")
        assert "Your turn" in page.text_content(".present .kicker")
        page.keyboard.press("Space")
        working = page.locator(".present .fragment").first
        assert not working.is_visible()
        page.keyboard.press("Space")
        assert working.is_visible()
    assert faults == []


def test_only_the_key_holds_the_answers(run_cli, tmp_path, browser):
    ids = ["new-profile", "read-scatter", "one-iteration", "explain-k", "write-assign"]
    assert run_cli("worksheet", *ids, "--seed", "7", "--title", "Q&A <1>").exit_code == 0
    sheet, key = (tmp_path / f"new-profile-7-worksheet{end}.html" for end in ("", "-key"))
    model_answer = BANK["explain-k"].question(7).steps[-1].key[:20]
    for path in (sheet, key):
        assert find_faults(browser, path) == []
        assert (model_answer in path.read_text(encoding="utf-8")) == (path == key)
    with open_page(browser, sheet) as (page, _):
        assert page.inner_text("h1") == "Q&A <1>"
        assert page.locator("section").count() == len(ids)


def test_the_seed_decides_the_numbers(run_cli, tmp_path):
    for name, seed in [("a", "1"), ("b", "1"), ("c", "2")]:
        run_cli("worksheet", "z-score", "--seed", seed, "--out", f"{name}.html")
    a, b, c = ((tmp_path / f"{n}.html").read_bytes().partition(b"<main>")[2] for n in "abc")
    assert a == b != c


def test_an_exercise_named_twice_has_new_numbers_the_second_time(run_cli, tmp_path):
    run_cli("worksheet", "new-profile", "new-profile", "--out", "a.html")
    _, first, second = (tmp_path / "a.html").read_bytes().split(b"</h2>")
    assert first.partition(b"<ol")[0] != second.partition(b"<ol")[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["slides", "no-such"], "no-such"), (["worksheet", "tie", "--out", "a.pdf"], "print it")],
)
def test_invalid_argument_is_reported_and_nothing_is_written(run_cli, tmp_path, arguments, cause):
    result = run_cli(*arguments)
    assert result.exit_code == 1 and cause in result.output
    assert not list(tmp_path.iterdir())
