import time
from functools import partial

import pytest

from autograder import drill, mock_exam, practice, progress
from autograder.marking.topics import Topic
from autograder.study.exam_attempt import list_exam_attempts, save_choice, submit_exam
from autograder.study.form import Form
from autograder.study.mastery import SECONDS_PER_DAY, select_next_skill
from autograder.study.mastery import build_skills as build_skills
from autograder.study.progress import ProgressReport
from autograder.study.progress_store import ExerciseAttempt, get_default_store
from autograder.study.syllabus import MAS_II, SRM, list_examinable_exercises
from tests.autograder.study.helpers import build_answer, render_html, start_trivial_exam

IDS = [exercise.id for exercise in list_examinable_exercises()]


build_all_skills = partial(build_skills, list_examinable_exercises())


def take_exam(correct_count, length=20, seed=1, syllabus=SRM):
    store = get_default_store()
    start_trivial_exam(store, length, seed, syllabus)
    for index in range(correct_count):
        save_choice(store, list_exam_attempts(store)[0], index, 0)
    submit_exam(store, list_exam_attempts(store)[0])


def record_full_credit(ids=IDS):
    get_default_store().run_statements(*(build_answer(id, 1) for id in ids))


def pick_exam(name):
    progress().dispatch_action("type", fields={"syllabus": [name]})


def is_ready(in_days=0):
    return ProgressReport(get_default_store(), time.time() + in_days * SECONDS_PER_DAY).is_ready


def test_no_skill_needs_python():
    kinds = {
        step.field.kind
        for exercise in list_examinable_exercises()
        for step in exercise.question().steps
    }
    assert kinds == {"numbers", "nearest", "partition", "choice", "written"}


@pytest.mark.parametrize(
    ("credits", "days", "strength"),
    [
        ([], 0, 0),
        ([1], 0, 1),
        ([0, 1], 0, 0.75),
        ([1, 0], 0, 0.25),
        ([0, 1, 1], 30, 1),
        ([1], 60, 0.5),
    ],
)
def test_strength_weights_the_last_two_attempts_and_decays(credits, days, strength):
    first, *_ = build_all_skills(
        [ExerciseAttempt(IDS[0], 0, credit) for credit in credits], days * SECONDS_PER_DAY
    )
    assert first.strength == strength


def test_drill_orders_skills_as_missed_then_old_then_new_then_known():
    new, known, old, missed = IDS[:4]
    attempts = [
        ExerciseAttempt(old, 0, 1),
        ExerciseAttempt(known, 25 * SECONDS_PER_DAY, 1),
        ExerciseAttempt(missed, 25 * SECONDS_PER_DAY, 0),
    ]
    candidates, turns = build_all_skills(attempts, 25 * SECONDS_PER_DAY)[:4], []
    for _ in range(4):
        skill = select_next_skill(candidates, turns)
        turns.append((skill.exercise.id, len(skill.credits)))
    assert [id for id, _ in turns] == [missed, old, new, known]


def simulate_drill(count, get_credit):
    """Return the exercise ids of `count` drill turns. `get_credit` returns None for a skip."""
    attempts, turns = [], []
    for index in range(count):
        skill = select_next_skill(build_all_skills(attempts, index), turns)
        turns.append((skill.exercise.id, len(skill.credits)))
        if (credit := get_credit(index)) is not None:
            attempts.append(ExerciseAttempt(skill.exercise.id, index, credit))
    return [id for id, _ in turns]


@pytest.mark.parametrize("credit", [0, 0.5, 0.75, 0.9])
@pytest.mark.parametrize("missed", [0, 1, 2, 20])
def test_skill_that_lost_any_mark_is_retried_once_after_a_few_turns(credit, missed):
    ids = simulate_drill(40, lambda index: credit if index == missed else 1)
    first, again = (index for index, id in enumerate(ids) if id == ids[missed])
    assert again - first in (4, 5)


def test_skipping_goes_through_every_skill_even_the_missed():
    ids = simulate_drill(4 + 2 * len(IDS), lambda index: 0 if index < 4 else None)
    assert sorted(ids[4:]) == sorted(2 * IDS)


def test_a_learner_who_misses_everything_still_meets_new_skills():
    assert len(set(simulate_drill(30, lambda index: 0))) >= 12


@pytest.mark.parametrize(
    ("z", "hint", "credits"),
    [("1", False, ()), ("1", True, ()), ("?!", False, ()), ("7", False, (0,))],
)
def test_a_half_checked_question_is_a_miss_only_if_a_step_was_wrong(z, hint, credits):
    form = Form(practice("tie"))
    form.dispatch_action("hint" if hint else "refresh")
    form.dispatch_action("check", fields={"z": [z, "-0.5"]})
    assert (
        build_all_skills(get_default_store().list_attempts(), time.time())[IDS.index("tie")].credits
        == credits
    )


def test_drill_opens_on_a_missed_skill_and_can_be_restricted_to_a_topic():
    get_default_store().run_statements(build_answer("rmse", 0))
    screen = drill()
    assert screen.question.id == "rmse"
    assert "you lost marks" in render_html(screen)
    for _ in range(5):
        screen.dispatch_action("next", fields={"topic": ["MEAN"]})
        assert screen.question.topic == Topic.MEAN


def test_ready_needs_every_topic_and_a_full_exam():
    pick_exam("SRM")
    record_full_credit(
        id for id in IDS if id not in ("merge-heights", "four-linkages", "cut-the-tree")
    )
    take_exam(16)
    assert not is_ready()
    record_full_credit()
    assert "You are ready for SRM" in render_html(progress())
    assert not is_ready(in_days=31)
    take_exam(15, seed=2)
    assert "Not ready yet" in render_html(progress())


def test_ready_means_ready_for_the_exam_that_is_picked():
    pick_exam("SRM")
    record_full_credit(exercise.id for exercise in SRM.skills)
    take_exam(20, syllabus=MAS_II)
    assert not is_ready()
    take_exam(20)
    assert is_ready()
    lessons = {
        level.topic.number for level in ProgressReport(get_default_store(), time.time()).topics
    }
    assert lessons.isdisjoint({3, 4, 5, 6})
    progress().dispatch_action("type", fields={"syllabus": ["MAS-II"]})
    assert not is_ready()
    record_full_credit()
    assert is_ready()
    progress().dispatch_action("type", fields={"syllabus": ["PA"]})
    assert not is_ready()


def test_drill_is_restricted_to_the_selected_exam():
    get_default_store().run_statements(build_answer("rmse", 0))
    progress().dispatch_action("type", fields={"syllabus": ["SRM"]})
    assert drill().question.id != "rmse"
    assert "Topics for SRM" in render_html(drill())


@pytest.mark.parametrize(
    ("exam", "topic"), [("", ""), ("SRM", ""), ("SRM", "MEAN"), ("SRM", "SCALING"), ("PA", "")]
)
def test_every_wrong_drill_answer_lowers_a_mastery_in_the_report(exam, topic):
    def sum_mastery():
        report = ProgressReport(get_default_store(), time.time())
        return sum(level.mastery for level in report.topics + report.other_topics)

    pick_exam(exam)
    screen = drill()
    for version in range(12):
        screen.dispatch_action("next", fields={"topic": [topic]})
        get_default_store().run_statements(
            build_answer(screen.question.id, 1, version)
        )  # a mastery that can fall
        before = sum_mastery()
        screen.dispatch_action("solution")  # forfeits every step
        assert sum_mastery() < before


def test_report_covers_every_drill_skill_until_an_exam_is_picked():
    def get_reported_ids():
        topics = ProgressReport(get_default_store(), time.time()).topics
        return sorted(skill.exercise.id for level in topics for skill in level.skills)

    assert get_reported_ids() == sorted(IDS)
    assert "All topics" in render_html(drill())
    assert "for SRM" not in render_html(progress())
    pick_exam("SRM")
    assert "rmse" not in get_reported_ids()
    pick_exam("")
    assert get_reported_ids() == sorted(IDS)
    assert mock_exam().get_field_values()["syllabus"] == ["SRM"]


def test_skills_outside_the_exam_are_labeled_and_reported_separately():
    pick_exam("SRM")
    assert f"{Topic.PREDICTORS.title} (not on SRM)" in render_html(drill())
    assert f"{Topic.SCALING.title} (not" not in render_html(drill())
    assert "not counted" not in render_html(progress())
    get_default_store().run_statements(build_answer("rmse", 0.5))
    other_topics = render_html(progress()).partition("not counted for SRM")[2]
    assert Topic.PREDICTORS.title in other_topics
    assert "50% <small>on 1 skill<" in other_topics


def test_a_short_or_repeated_paper_does_not_make_a_learner_ready():
    pick_exam("SRM")
    record_full_credit()
    take_exam(0)
    take_exam(20)
    take_exam(5, length=5, seed=2)
    assert not is_ready()


def test_repeating_one_skill_does_not_master_a_topic():
    get_default_store().run_statements(
        *(build_answer("z-score", 1, version) for version in range(30))
    )
    assert ProgressReport(get_default_store(), time.time()).topics[0].mastery < 0.2


def test_the_report_names_the_commonest_slips_and_what_to_read():
    root, total = ("root", "Left out the root", "06_x"), ("total", "Took the total", "02_x")
    slips = enumerate([total, root, root])
    get_default_store().run_statements(
        *(build_answer("rmse", 0, version, slip) for version, slip in slips)
    )
    progress().dispatch_action("type", fields={"syllabus": ["PA"]})
    report = ProgressReport(get_default_store(), time.time())
    assert [topic for topic, _ in report.recommended_lessons] == [Topic.PREDICTORS, Topic.SCALING]
    assert report.slips == [("Left out the root", "06_x", 2), ("Took the total", "02_x", 1)]
    assert "Left out the root</a> <small>2 times" in render_html(progress())
