"""The drill: a form that asks new versions of the skills that most need practice."""

import random
import time

from autograder.marking.topics import Topic
from autograder.study.form import Form
from autograder.study.mastery import Skill, Turn, build_skills, select_next_skill
from autograder.study.practice import Practice
from autograder.study.progress_store import Fields, ProgressStore, get_default_store
from autograder.study.screen import RUN_ALL_INSTRUCTION
from autograder.study.syllabus import (
    get_counted_skills,
    list_examinable_exercises,
    read_selected_syllabus,
)

_MAX_DRAWS = 10  # to find a version that has not been attempted
_MAX_STORED_TURNS = 300
_TURNS_DROPPED_AT_ONCE = 60  # a multiple of three, since every third turn is not a retry


class Drill(Form):
    """A form that selects its own questions. Its draft stores the topic and the past turns."""

    bookmark = "drill"

    def __init__(self, store: ProgressStore | None = None) -> None:
        self.store = store or get_default_store()
        self.topics = list(
            dict.fromkeys(exercise.topic for exercise in list_examinable_exercises())
        )
        self._initial_skill = self._select_next_skill()
        super().__init__(self._draw_unseen_version(self._initial_skill), self.store)

    @property
    def topic(self) -> Topic | None:
        name = self.store.read_draft_text(self.bookmark, "topic")
        return next((topic for topic in self.topics if topic.name == name), None)

    @property
    def default_topic_label(self) -> str:
        """The label of the topic menu while no topic is selected."""
        return (
            f"Topics for {syllabus.name}"
            if (syllabus := read_selected_syllabus(self.store))
            else "All topics"
        )

    def get_topic_label(self, topic: Topic) -> str:
        """Return the title of `topic`, with a note if the chosen exam does not ask it."""
        syllabus = read_selected_syllabus(self.store)
        if syllabus and all(exercise.topic != topic for exercise in syllabus.skills):
            return f"{topic.title} (not on {syllabus.name})"
        return topic.title

    @property
    def reason(self) -> str:
        return "".join(self.draft.get(".reason", [self._initial_skill.reason]))

    def prepare_action(self, action: str, fields: Fields, page: str) -> bool:
        current_page = self._get_current_page()
        if current_page != self.page and not self._find_stored_question(
            current_page
        ):  # the first visit
            self._start_turn(self._initial_skill, self.initial_question)
        return super().prepare_action(action, fields, page)

    def on_next(self, _value: str, fields: Fields) -> None:
        if "topic" in fields:
            self.store.update_draft(self.bookmark, {"topic": fields["topic"]})
        skill = self._select_next_skill()
        self._start_turn(skill, self._draw_unseen_version(skill))

    def on_another(self, value: str, fields: Fields) -> None:
        reason = self.reason
        super().on_another(value, fields)
        self._update_draft({".reason": [reason]})

    def _start_turn(self, skill: Skill, question: Practice) -> None:
        """Append a turn for `skill` to the stored turns, and open `question`."""
        turns = [*self._read_turns(), (skill.exercise.id, len(skill.credits))]
        turns = turns[_TURNS_DROPPED_AT_ONCE:] if len(turns) > _MAX_STORED_TURNS else turns
        self.store.update_draft(self.bookmark, {".turns": [f"{id} {count}" for id, count in turns]})
        self.open_question(question)
        self._update_draft({".reason": [skill.reason]})

    def _read_turns(self) -> list[Turn]:
        pairs = (
            turn.partition(" ") for turn in self.store.read_draft(self.bookmark).get(".turns", [])
        )
        return [(id, int(count)) for id, _, count in pairs if count.isdecimal()]

    def _select_next_skill(self) -> Skill:
        """Select a counted skill, or any skill of the selected topic if it has no counted one."""
        exercises = get_counted_skills(self.store)
        if topic := self.topic:
            on_topic = [
                exercise for exercise in list_examinable_exercises() if exercise.topic == topic
            ]
            exercises = [exercise for exercise in on_topic if exercise in exercises] or on_topic
        return select_next_skill(
            build_skills(exercises, self.store.list_attempts(), time.time()), self._read_turns()
        )

    def _draw_unseen_version(self, skill: Skill) -> Practice:
        """Draw a version of `skill` that has not been attempted, if `_MAX_DRAWS` draws find one.

        The generator is seeded from the store, so the result is the same until the store changes.
        """
        rng = random.Random(f"{skill.exercise.id} {skill.credits} {self._read_turns()}")
        for seed in rng.sample(range(1, 1_000_000), _MAX_DRAWS):
            question = Practice.from_id(skill.exercise.id, seed)
            if not self.store.find_attempt(question.id, question.givens):
                break
        return question

    def render_static(self) -> str:
        return f"> **Drill.** To get your next question here, {RUN_ALL_INSTRUCTION}."


def drill() -> Drill:
    """Open the drill, which asks questions on your weakest and least recently practiced skills.

    Returns
    -------
    Screen
        A screen that JupyterLab displays when it is the last expression of a cell.

    Examples
    --------
    >>> from autograder import drill
    >>> screen = drill()
    """
    return Drill()
