"""With names hidden, no message, search, comment or answer shows a name or an id."""

import re

import pytest

from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.review_reasons.version_1 import convert_version_1_text
from autograder.review.names import NameMasker
from tests.autograder.course.helpers import run_riskclust, write_file
from tests.autograder.review.helpers import ScreenDriver

PEOPLE = "id,first name,last name\nakhan,Alexandra,Khan\ndroy,Daniel,Roy\n17,Lloyd,Price"
IDENTIFIERS = re.compile(r"akhan|Alex|Khan|droy|Dan|Roy|Jane|Doe")


@pytest.fixture(scope="module")
def graded_class(typed_course_template, tmp_path_factory):
    course = typed_course_template.copy_to(tmp_path_factory.mktemp("named"))
    run_riskclust(course.root, "roster", str(write_file(course.root / "more.csv", PEOPLE)))
    course.submit_file("akhan", course.make_typed_notebook(why="Use rates."))
    course.submit_file("droy", course.make_typed_notebook(center="unsure", why="The price varies."))
    reason_text = "Moodle's folder for Jane Doe (4) matches no one. Grade again."
    SubmissionMetadata(
        "digest", "Moodle 4", owner_reason=convert_version_1_text(reason_text)
    ).write(course.root / "submitted/droy/hw1")
    course.run_grade()
    return course


@pytest.fixture
def course(graded_class, tmp_path):
    return graded_class.copy_to(tmp_path / "course")


def find_identifiers(tab):
    view = tab.view
    inputs = [texts for name, texts in view["typed"].items() if name != "find"]
    return IDENTIFIERS.findall(str([view["parts"], view["trouble"], inputs]))


@pytest.mark.parametrize("section", ["written", "students"])
def test_a_failed_search_names_nobody(course, section):
    tab = ScreenDriver(course).send_action("go", section)
    code = tab.screen.masker("akhan").split()[1]
    for query in ("akhn", "Alexandra Kahn", "?", f"{code}A"):
        view = tab.type_inputs(find=query).send_action("find").view
        assert view["invalid_box"] == "find" and not find_identifiers(tab)
    assert f"Did you mean Student {code}?" in view["trouble"]


def test_the_notices_of_write_files_and_finish_use_codes(course):
    rows = ["Student,ID,SIS User ID,Section,Homework (9)", "Points Possible,,,,10", "K,7,akhan,A,"]
    course.run_command("mark", "fleet-center.caution", "3", "--student", "akhan")
    course.run_grade("--fill", write_file(course.root / "export.csv", "\n".join(rows)))
    tab = (
        ScreenDriver(course)
        .type_inputs(find="akhan")
        .send_action("find")
        .press_buttons("Delete", "Write files")
    )
    assert f"earlier one: {tab.screen.masker('akhan')}" in tab.select_text(".written")
    assert not find_identifiers(tab)
    assert "earlier one: akhan" in tab.press_buttons("@").select_text(".written")
    assert not find_identifiers(tab.press_buttons("@", "Finish"))


def test_a_file_error_uses_codes(course):
    page = course.root / "feedback/akhan/hw1/hw1.html"
    page.unlink()
    page.mkdir()
    tab = ScreenDriver(course).press_buttons("Write files")
    assert tab.view["trouble"] and not find_identifiers(tab)


def test_no_item_of_any_section_shows_a_name(course):
    comment, why = ("--comment", "Well done, Alex."), ("--why", "Alexandra asked; see akhan.")
    course.run_command("mark", "fleet-center.caution", "3", "--student", "akhan", *comment, *why)
    course.run_command("accept", "fleet-center.center", "unsure", "--comment", "Ask me, Daniel.")
    tab = ScreenDriver(course)
    for _ in ("before settling", "after settling"):
        for name, section in tab.screen.sections.items():
            for token in section.items:
                assert not find_identifiers(tab.send_action("go", f"{name}/{token}")), name
        tab.send_action("go", "reviews").press_buttons(
            *["="] * len(tab.screen.sections["reviews"].items)
        )


@pytest.fixture(scope="module")
def masker(graded_class):
    return NameMasker(graded_class.open_service(), is_enabled=True)


@pytest.mark.parametrize(
    ("author", "text", "expected"),
    [
        ("akhan", "Alex thinks so.", "CODE thinks so."),
        ("droy", "Danny thinks so.", "CODE thinks so."),
        ("akhan", "I worked with Daniel.", "I worked with [name]."),
        ("akhan", "See AlexandraKhanHW1.", "See CODE."),
        ("akhan", "Use rates.\n\nThanks,\nSasha", "Use rates.\n\nThanks,\n[name]"),
        ("akhan", "Use rates. - Sasha K.", "Use rates. - [name]"),
        ("akhan", "Name: Sasha\nUse rates.", "Name: [name]\nUse rates."),
        ("akhan", "My ID: 4417", "My ID: [name]"),
        ("akhan", r"C:\Users\sasha k\hw.csv, /home/sk9/", r"C:\Users\[name]\hw.csv, /home/[name]/"),
        ("akhan", "Write to sasha9@example.com.", "Write to [name]."),
        ("akhan", "Price is 17, and A@B.T is the best Fit", None),
        ("akhan", "Two linkages:\n- Single\n- Complete", None),
    ],
)
def test_an_answer_is_masked_only_where_it_identifies_someone(masker, author, text, expected):
    assert masker.mask_text(text, author) == (expected or text).replace("CODE", masker(author))


def test_the_name_of_the_feedback_zip_is_not_masked(masker):
    message = "Choose Re-Upload Submissions: grades/hw1-feedback.zip (3 files)."
    assert masker.mask_message(message) == message


def test_a_short_numeric_id_is_masked_in_a_list_but_not_as_a_count(masker):
    masked = masker.mask_message("Held back for 17 students: 17, droy.")
    assert masked == f"Held back for 17 students: {masker('17')}, {masker('droy')}."
