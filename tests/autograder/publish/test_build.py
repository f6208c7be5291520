import copy
from functools import partial
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_output

from autograder.cli import main
from autograder.publish import lessons
from autograder.publish.build import build_lesson
from autograder.publish.compare import find_first_difference
from autograder.publish.lessons import Lesson, find_lessons
from autograder.publish.outputs import WIDGET_VIEW, sanitize_outputs

SOURCE = r"""
# %% [markdown]
# # A lesson

# %%
import os
import sympy as sp
third = sp.Rational(1, 3)
print(os.environ["RISKCLUST_PROGRESS"], os.listdir())

# %% tags=["slide"]
double = 2 * third

# %% [markdown]
# Exactly ${{ third }}$, or $\frac{{{ 12000 }}}{{{ "n" }}}$.

# %% [markdown] tags=["slide"]
# ## Twice
# {{ "It is" }} ${{ double }}$
# ```
# {{ "listed" }}
# ```
# ...
# {{ sp.Matrix([double]) }}
#
# Notes (1.5 min): Wait for it.

# %%
"double" in globals(), 0.1 + 0.2

# %% tags=["display"]
"double" in globals(), 0.1 + 0.2
"""


def write_lesson(directory, source):
    lesson = Lesson("01_demo", directory)
    lesson.source_path.parent.mkdir(exist_ok=True)
    lesson.source_path.write_text(source, encoding="utf-8")
    return lesson


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    lesson = write_lesson(tmp_path_factory.mktemp("lessons"), SOURCE)
    lesson.save_build(build_lesson(lesson))
    return lesson.load_build()


def test_only_a_display_cell_is_folded_and_it_keeps_its_output(built):
    *others, last = built.notebook.cells
    assert last.metadata.jupyter == {"source_hidden": True}
    assert last.outputs[0].data == others[-1].outputs[0].data
    assert not any("jupyter" in cell.metadata for cell in others)


def test_prose_expressions_are_substituted_and_slides_are_excluded_from_the_notebook(built):
    nbformat.validate(built.notebook)
    _, first, prose, second, third = built.notebook.cells
    assert prose.source == r"Exactly $\frac{1}{3}$, or $\frac{12{,}000}{n}$."
    assert [cell.execution_count for cell in (first, second, third)] == [1, 2, 3]
    assert second.id != third.id


def test_a_slide_holds_its_text_and_what_it_embeds(built):
    [(text, matrix, notes)] = built.slides
    assert text.data["text/markdown"] == "## Twice\nIt is $\\frac{2}{3}$\n```\nlisted\n```\n...\n"
    assert matrix.data["text/plain"] == "Matrix([[2/3]])"
    assert "Wait for it." in notes.data["text/markdown"]


def test_the_lesson_cannot_see_deck_only_code(built):
    assert built.notebook.cells[-1].outputs[0].data["text/plain"].startswith("(False,")


def test_no_progress_is_recorded(built):
    assert built.notebook.cells[1].outputs[0].text.startswith("off ")


def test_check_fails_when_the_source_has_changed_and_writes_nothing(built, tmp_path, monkeypatch):
    lesson = write_lesson(tmp_path, SOURCE.replace("Wait for it", "Go on"))
    lesson.save_build(built)
    monkeypatch.setattr(lessons, "find_lessons", partial(find_lessons, directory=tmp_path))
    result = CliRunner().invoke(main, ["build", "--check", "01"])
    assert result.exit_code == 1
    assert "01_demo: slide 1 has" in result.output  # so every cell before it built the same again
    assert lesson.load_build() == built


def test_a_warning_fails_the_build_and_names_its_cell(tmp_path):
    lesson = write_lesson(tmp_path, "# %%\nimport warnings\nwarnings.warn('careful')\n")
    with pytest.raises(ValueError, match=r"(?s)01_demo.py.*'import warnings'.*careful"):
        build_lesson(lesson)


def make_display_output(data):
    return new_output("display_data", data)


VIEW = {WIDGET_VIEW: {"model_id": "1"}, "text/plain": "VBox()"}


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (new_output("error", ename="E", evalue="", traceback=["\x1b[31mE: boom"]), "^E: boom"),
        (new_output("stream", name="stdout", text=str(Path("/secret/place/a.csv"))), "path"),
        (make_display_output({"text/plain": "<object at 0x7f3a2c1d>"}), "address"),
        (make_display_output({"image/png": "AAAA"}), "no alt text"),
        (make_display_output(dict(VIEW)), "widget with no picture"),
    ],
)
def test_errors_paths_addresses_and_inaccessible_outputs_are_rejected(output, cause):
    with pytest.raises(ValueError, match=cause):
        sanitize_outputs([output], [Path("/secret/place")])


def test_widget_view_is_dropped_and_static_data_is_retained():
    [output] = sanitize_outputs([make_display_output(VIEW | {"text/markdown": "A question"})], [])
    assert set(output.data) == {"text/plain", "text/markdown"}


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ({"text/plain": "0.30000000000000004"}, {"text/plain": "0.3"}, True),
        ({"text/plain": "[ 1.2e-16  2.6667]"}, {"text/plain": "[-0.0 2.6666]"}, True),
        ({"image/png": "AAAA"}, {"image/png": "BBBB"}, True),
        (
            {"text/markdown": "![a](data:;base64,AA)"},
            {"text/markdown": "![a](data:;base64,B=)"},
            True,
        ),
        ({"text/plain": "2.67"}, {"text/plain": "2.66"}, False),
        ({"text/plain": "2.6667"}, {"text/plain": "2.6669"}, False),
        ({"text/plain": "8/3"}, {"text/plain": "7/3"}, False),
        ({"text/plain": "1.5"}, {"text/plain": "1.5 1.5"}, False),
        ({"text/plain": "a", "image/png": "AAAA"}, {"text/plain": "a"}, False),
    ],
)
def test_only_pictures_and_rounding_noise_may_differ(built, old, new, same):
    committed, rebuilt = copy.deepcopy(built), copy.deepcopy(built)
    committed.notebook.cells[1].outputs = [make_display_output(old)]
    rebuilt.notebook.cells[1].outputs = [make_display_output(new)]
    assert (find_first_difference(committed, rebuilt) is None) == same


def test_a_missing_slide_is_a_difference(built):
    assert "slide 1" in find_first_difference(lessons.BuiltLesson(built.notebook, []), built)


def test_real_data_lesson_is_unavailable_without_riskclust_data(tmp_path, monkeypatch):
    lesson = write_lesson(tmp_path, '# %% tags=["real-data"]\n1\n')
    monkeypatch.setenv("RISKCLUST_DATA", str(tmp_path))
    assert lesson.get_unavailable_reason() is None
    monkeypatch.delenv("RISKCLUST_DATA")
    assert "RISKCLUST_DATA" in lesson.get_unavailable_reason()


def test_unknown_lesson_prefix_is_named_in_the_error():
    with pytest.raises(ValueError, match="No lesson starts with '99'"):
        find_lessons("99")
