"""The marking screen, by the messages that a browser sends. `typed_course` has the marks."""

import pytest
from nbformat.v4 import new_output

from autograder.course.commands.release import release_assignment
from autograder.course.grading.record import WorkCell
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.review.names import NameMasker
from tests.autograder.course.grading.typed_course import TypedCourse
from tests.autograder.course.helpers import run_riskclust, write_file
from tests.autograder.review.helpers import ScreenDriver, get_text


@pytest.fixture
def essays(typed_course):
    typed_course.submit_file(
        "s2",
        typed_course.make_typed_notebook(center="15/2", d2="552.25", why="Use $a/b$. <b>s2</b>"),
    )
    typed_course.run_grade()
    return typed_course


def test_written_answers_are_ticked_commented_and_undone(essays):
    tab = ScreenDriver(essays).type_inputs(find="007").send_action("find")
    assert tab.select_text(".work em") == "exposure" and "Not marked" in tab.select_text(".score")
    first = tab.view["page"]
    assert tab.press_buttons("1", "2", "1").get_score("007") == 8
    tab.type_inputs(comment="Say <why>.").press_buttons("Enter")  # moving on gives what was typed
    assert tab.html.select(".work math") and not tab.html.select(".work b")
    assert tab.press_buttons("=", "a").get_score("s2") == 8
    assert (
        "Every answer has its mark" in tab.select_text()
        and tab.select_text(".progress small") == "6 of 6"
    )

    tab.press_buttons("Edit").type_inputs(text="Say why & how.").send_action("save").press_buttons(
        "Escape", "Finish"
    )
    assert essays.read_outcomes("007", "s2") == [("graded", 8), ("graded", 8)]
    assert all("Say why &amp; how." in essays.read_feedback(student) for student in ("007", "s2"))

    tab = (
        ScreenDriver(essays)
        .send_action("go", first)
        .press_buttons("0", "Enter", "Shift+ArrowRight")
    )
    assert tab.get_score("007") == 6
    assert tab.press_buttons("Control+z").view["page"] == first and tab.get_score("007") == 8
    assert "Nothing is left to undo" in tab.press_buttons("Control+z").view["said"]


def test_an_upload_is_never_left_with_old_marks(typed_course):
    rows = ["Student,ID,SIS User ID,Section,Homework (9)", "Points Possible,,,,10", "Two,72,s2,A,"]
    typed_course.run_grade("--fill", write_file(typed_course.root / "export.csv", "\n".join(rows)))
    upload = typed_course.root / "grades/hw1-upload.csv"
    assert float(upload.read_text(encoding="utf-8").split(",")[-1]) == 4
    tab = ScreenDriver(typed_course).press_buttons("Typed answers", "=")
    assert not upload.exists()
    tab.press_buttons("Write files")
    assert not tab.screen.has_stale_outputs
    assert not upload.exists()  # the first upload may have been imported
    tab.press_buttons("Yes, write the upload")
    assert float(upload.read_text(encoding="utf-8").split(",")[-1]) == 6


def test_invalid_mark_is_rejected_and_stays_in_its_input(typed_course):
    tab = ScreenDriver(typed_course)
    for points, message in [("5", "from 0 to 4"), ("two", "as a number"), ("nan", "as a number")]:
        assert (
            message
            in tab.type_inputs(points=points, comment="Good.")
            .press_buttons("Enter")
            .view["trouble"]
        )
        assert tab.view["typed"]["comment"] == ["Good."] and not typed_course.read_decision_text()
    assert tab.type_inputs(points="1,5").press_buttons("Enter").get_score("007") == 7.5
    assert tab.press_buttons("Delete").get_score("007") == 6


def test_shortcut_applies_only_to_the_displayed_answer(essays):
    one = ScreenDriver(essays).type_inputs(find="007").send_action("find")
    other = ScreenDriver(essays, one.screen).type_inputs(find="s2").send_action("find")
    assert (one.press_buttons("1").get_score("007"), one.get_score("s2")) == (8, 4)

    essays.submit_file("s2", essays.make_typed_notebook(why="Something else."))
    essays.run_command("mark", "fleet-center.caution", "3", "--student", "007")
    assert "nothing was decided" in other.press_buttons("=").view["trouble"]
    assert (other.get_score("007"), other.get_score("s2")) == (9, 6)
    assert one.press_buttons("=").view["is_stale"] and one.get_score("007") == 9
    one.press_buttons("=", "Finish")
    assert essays.read_outcomes("007") == [("graded", 10)]  # it replaced that mark, with no dispute


def test_answer_groups_are_listed_by_frequency_with_their_key(typed_course):
    tab = ScreenDriver(typed_course).press_buttons("Typed answers")
    assert tab.select_text(".row").startswith("2 7.5 fleet-center.center")
    assert (tab.select_text(".gave"), tab.select_text(".key")) == ("15/2 7.50", "9")
    assert (tab.press_buttons("=").get_score("s2"), tab.get_score("s3")) == (6, 4)
    assert tab.press_buttons("Delete").get_score("s3") == 2
    assert "make it again" in tab.press_buttons("Control+z").view["said"]

    tab.press_buttons("1 “nine or so” fleet-center.center · unreadable")
    tab.type_inputs(points="0.5", comment="One number.").press_buttons("Finish")
    assert typed_course.read_outcomes("words") == [("graded", 4.5)]
    assert "One number." in typed_course.read_feedback("words")


def test_question_is_dropped_or_given_and_history_undoes_it(typed_course):
    tab = ScreenDriver(typed_course).press_buttons("Questions").type_inputs(why="A misprint.")
    assert tab.press_buttons("Give to everyone").get_score("zero") == 6
    assert tab.press_buttons("Drop").screen.service.sheet.get_result("zero").max_score == 8
    assert "Dropped third." in tab.press_buttons("History").select_text(".detail")
    assert "A misprint." in tab.press_buttons("ArrowDown").select_text(".detail")
    assert tab.press_buttons("Delete", "ArrowUp", "Delete").get_score("zero") == 4
    assert tab.select_text(".list").count("undone") == 2


def test_reviews_are_settled_singly_by_reason_or_with_marks(typed_course):
    typed_course.submit_file("words", typed_course.make_typed_notebook())
    for student in ("s2", "s3", "late"):
        typed_course.submit_file(student, "soon", "timestamp.txt")
    typed_course.submit_file("paper", "On your desk.")
    typed_course.run_grade("--force")
    tab = ScreenDriver(typed_course).press_buttons("Reviews 4")
    assert "no readable time" in tab.select_text(
        ".detail"
    ) and "Fri 2030-03-01 17:00" in tab.select_text("dl")
    assert len(tab.press_buttons("=").html.select(".row")) == 3
    assert "no mark to let stand" in tab.press_buttons("*").select_text(".detail")
    tab.type_inputs(points_0="2", points_1="1", points_2="3").send_action("save").press_buttons("=")
    assert "Nothing is in doubt" in tab.select_text(".nothing")
    tab.press_buttons("Finish")
    assert typed_course.read_outcomes("s2", "s3", "paper") == [
        ("graded", 4),
        ("graded", 2),
        ("graded", 6),
    ]


def test_a_computed_answer_shows_its_code_and_saved_check(typed_course, monkeypatch):
    typed_course.submit_file("words", typed_course.make_typed_notebook())
    monkeypatch.setenv("RISKCLUST_CANNOT_CONFINE", "this is a laptop")
    paper = typed_course.make_typed_notebook().set_source(
        "third-answer", "x = sum([1]) / len(range(3))\ntwice = 2 * x"
    )
    paper["third-check"]["outputs"] = [new_output("display_data", {"text/markdown": "x: 0.3333"})]
    typed_course.submit_file("s2", paper)
    typed_course.run_grade()
    tab = ScreenDriver(typed_course)
    for text in (tab.select_text(), tab.press_buttons("Reviews 1").select_text(".detail")):
        assert "len(range(3))" in text and "x: 0.3333" in text
    tab.type_inputs(points_0="2").press_buttons("=", "Finish")
    assert typed_course.read_outcomes("s2") == [("graded", 6)]


def test_a_changed_answer_keeps_its_mark_once_that_is_confirmed(typed_course):
    ScreenDriver(typed_course).press_buttons("2")
    typed_course.submit_file("007", typed_course.make_typed_notebook(why="Use rates."))
    typed_course.run_grade()
    tab = ScreenDriver(typed_course)
    assert "has changed since it was marked" in tab.select_text()
    tab.press_buttons("m", "Finish")
    assert typed_course.read_outcomes("007") == [("graded", 8)]


@pytest.mark.thorough
def test_names_are_hidden_everywhere_until_asked_for(typed_course):
    people = "id,first name,last name\nann,Ann,Lee-Park\nbo2001,Bo,Núñez"
    run_riskclust(
        typed_course.root, "roster", str(write_file(typed_course.root / "more.csv", people))
    )
    course = TypedCourse(typed_course.root, "own")
    settings = 'title = "Own"\nexercises = ["fleet-center", "new-profile"]\nper_student = true'
    write_file(course.root / "assignments/own.toml", settings)
    released = release_assignment(course.root, "own")[1].release
    paper = course.load_released().set_source(
        "fleet-center-written-caution", "Núñez, Bo (BO2001), with Ann Lee Park"
    )
    for part in released.parts:
        key = released.get_paper("ann").get_question(part.id).key
        paper.set_source(
            part.get_cell_name("answer"), "\n".join(f'{n} = "{v}"' for n, v in key.items())
        )
    course.submit_file("bo2001", paper, "nunez.ipynb")
    course.run_grade()

    tab = ScreenDriver(course).press_buttons("1", "Typed answers", "=", "Reviews 1")
    submitted, own_keys, classmate_keys = (
        [*map(get_text, tab.html.select(f"td:nth-of-type({n})"))] for n in (1, 2, 3)
    )
    d2 = [released.get_paper(s).get_question("fleet-center").key["d2"] for s in ("bo2001", "ann")]
    assert [cells[1].split()[0] for cells in (own_keys, classmate_keys, submitted)] == [
        *map(str, [*d2, d2[1]])
    ]
    assert own_keys != classmate_keys

    def find_visible_names():
        views = [tab.send_action("go", name).view for name in tab.screen.sections]
        return {
            word for word in ("ann", "Ann", "bo2001", "Núñez") if word in _list_visible_words(views)
        }

    assert not find_visible_names()
    tab.send_action("go", "reviews").press_buttons("=")
    assert not find_visible_names()
    tab.press_buttons("@")
    assert len(find_visible_names()) == 4


def _list_visible_words(views):
    text = " ".join(" ".join([*view["parts"].values(), view["page"]]) for view in views)
    return "".join(letter if letter.isalnum() else " " for letter in text).split()


def test_an_id_that_could_be_a_word_or_number_is_left_in_an_answer(typed_course):
    masker = NameMasker(typed_course.open_service(), is_enabled=True)
    text = "It is late, and zero is 0.007 in words."
    assert masker.mask_work(WorkCell("markdown", text), "007").source == text
    assert masker.mask_grader_text(
        "'ann lee.ipynb' or hw1.ipynb is late's", student_ids=["late"]
    ) == (f"'[file]' or hw1.ipynb is {masker('late')}'s")


def test_any_part_of_the_authors_name_is_hidden_unless_the_class_writes_it_too(typed_course):
    people = "id,first name,last name,email\nw1,Will,Núñez-Ward,wnz@example.edu"
    run_riskclust(
        typed_course.root, "roster", str(write_file(typed_course.root / "more.csv", people))
    )
    for student in ("007", "s2", "s3"):
        typed_course.submit_file(
            student, typed_course.make_typed_notebook(why="Ward will not help.")
        )
    signed = "Ward will do, see /home/wnz/ and willnunezward. NUNEZ. Thanks, Will"
    typed_course.submit_file(
        "w1", typed_course.make_typed_notebook(center="Will says 9 or 8", why=signed)
    )
    typed_course.run_grade()
    tab = ScreenDriver(typed_course).type_inputs(find="w1").send_action("find")
    code = tab.screen.masker("w1")
    assert (
        tab.select_text(".work")
        == f"Ward will do, see /home/{code}/ and {code}. {code}. Thanks, {code}"
    )
    assert (
        tab.screen.masker.mask_grader_text("It will fail on `Will`.", "w1")
        == f"It will fail on `{code}`."
    )
    assert tab.screen.masker.mask_grader_text("Will it run?", "w1") == "Will it run?"
    tab.press_buttons("Typed answers")
    tab.send_action(
        "go", tab.html.select_one(".row:-soup-contains('says 9')")["value"]
    ).press_buttons("=")
    assert "says 9" in tab.view["said"]
    assert "Will" not in _list_visible_words(
        [tab.view, *(tab.send_action("go", n).view for n in tab.screen.sections)]
    )


def test_a_groups_answer_is_marked_once_for_all_its_members(typed_course):
    for student in ("007", "s2", "s3"):
        typed_course.submit_file(student, typed_course.make_typed_notebook(why="Use rates."))
    for student in ("007", "s2"):
        SubmissionMetadata("same", "Moodle 7", group="Blue").write(
            typed_course.root / "submitted" / student / "hw1"
        )
    typed_course.run_grade()
    tab = ScreenDriver(typed_course).type_inputs(find="s2").send_action("find")
    assert tab.select_text("nav b").startswith("2") and "1 more in the group" in tab.select_text(
        "h2"
    )
    tab.press_buttons("1").type_inputs(comment="Why rates?").send_action("save")
    assert [tab.get_score(student) for student in ("007", "s2", "s3")] == [8, 8, 6]
    assert tab.screen.service.sheet.list_comments()[0].uses.total() == 2
    tab.press_buttons("Control+z", "Control+z")
    assert [tab.get_score(student) for student in ("007", "s2")] == [6, 6]


def test_valid_points_are_not_saved_with_an_invalid_comment(typed_course):
    view = (
        ScreenDriver(typed_course)
        .type_inputs(points="1", comment="x" * 10_001)
        .press_buttons("Enter")
        .view
    )
    assert view["invalid_box"] == "comment" and not typed_course.read_decision_text()


def test_a_comment_alone_does_not_settle_an_unreadable_answer_at_zero(typed_course):
    tab = ScreenDriver(typed_course).press_buttons(
        "Typed answers", "1 “nine or so” fleet-center.center · unreadable"
    )
    assert (
        tab.type_inputs(comment="One number.").press_buttons("ArrowUp").view["invalid_box"]
        == "points"
    )
    assert not typed_course.read_decision_text()


def test_student_without_a_submission_is_extended_and_excused(typed_course):
    run_riskclust(
        typed_course.root, "roster", str(write_file(typed_course.root / "more.csv", "id\nabsent"))
    )
    tab = (
        ScreenDriver(typed_course)
        .send_action("go", "reviews")
        .press_buttons("Extend or excuse in Students")
    )
    assert tab.select_text(".heading").startswith("Handed in nothing")
    assert tab.type_inputs(until="soon").press_buttons("Extend").view["invalid_box"] == "until"
    tab.type_inputs(until="2030-03-08 17:00-05:00").press_buttons("Extend")
    assert "Their own due date Fri 2030-03-08 17:00" in tab.select_text("dl")
    tab.press_buttons("Excuse from the assignment", "Write files")
    assert typed_course.read_outcomes("absent") == [("excused", None)]
    tab.press_buttons("ArrowDown").type_inputs(find="absent").send_action("find").press_buttons(
        "Take back the excusal", "Finish"
    )
    assert typed_course.read_outcomes("absent") == [("missing", None)]
