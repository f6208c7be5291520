"""The learner's mastery of each skill and topic, and selection of the next skill to practice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from autograder.marking.exercise import Exercise
from autograder.marking.topics import Topic
from autograder.study.progress_store import ExerciseAttempt

MASTERY_GOAL = 0.8
SECONDS_PER_DAY = 86_400
HALF_LIFE_DAYS = 30
"""An answer counts in full for this long. After that, its weight halves in each such period."""

_UNSEEN_PRIORITY = 0.6  # below a missed skill, and above a recently correct one
_MIN_TURNS_BETWEEN = 3  # two questions on the same skill
_NON_RETRY_INTERVAL = 3  # one turn in this many is not a retry, however many are due

Turn = tuple[str, int]
"""The id of an exercise that the drill asked, and its attempt count at that time."""


@dataclass(frozen=True)
class Skill:
    """An exercise, and the learner's credit for each finished attempt at it."""

    exercise: Exercise
    credits: tuple[float, ...]  # oldest first
    days_since_attempt: float

    @property
    def strength(self) -> float:
        """A 1:3 weighted mean of the last two credits, decayed by age. It is in [0, 1]."""
        if not self.credits:
            return 0
        latest = self.credits[-2:]
        decay = min(1, 2 ** (1 - self.days_since_attempt / HALF_LIFE_DAYS))
        return (latest[0] + 3 * latest[-1]) / 4 * decay

    @property
    def is_missed(self) -> bool:
        """Whether the last attempt lost any mark."""
        return bool(self.credits) and round(self.credits[-1], 6) < 1

    @property
    def priority(self) -> float:
        """How urgently the drill should ask this skill. Higher is sooner."""
        if not self.credits:
            return _UNSEEN_PRIORITY
        return self.is_missed + 1 - self.strength + self.days_since_attempt / HALF_LIFE_DAYS

    @property
    def reason(self) -> str:
        """The explanation that the drill displays for selecting this skill."""
        if not self.credits:
            return "new to you"
        if self.is_missed:
            return "you lost marks on this last time"
        days = self.days_since_attempt
        return f"last seen {days:.0f} days ago" if days >= 2 else "keeping it fresh"


def build_skills(
    exercises: Iterable[Exercise], attempts: Iterable[ExerciseAttempt], now: float
) -> list[Skill]:
    """Return a skill for each of `exercises`. `attempts` must be sorted oldest first."""
    history: dict[str, list[ExerciseAttempt]] = {}
    for attempt in attempts:
        if attempt.is_finished:
            history.setdefault(attempt.exercise, []).append(attempt)
    skills = []
    for exercise in exercises:
        finished = history.get(exercise.id, [])
        days = max(0, now - finished[-1].time) / SECONDS_PER_DAY if finished else 0
        skills.append(Skill(exercise, tuple(attempt.credit for attempt in finished), days))
    return skills


@dataclass(frozen=True)
class MasteryLevel:
    """A topic with its skills."""

    topic: Topic
    skills: list[Skill]

    @property
    def mastery(self) -> float:
        """The mean strength of the skills. An unattempted skill counts as zero."""
        return round(fmean(skill.strength for skill in self.skills), 9)

    @property
    def attempted_skills(self) -> list[Skill]:
        return [skill for skill in self.skills if skill.credits]


def group_skills_by_topic(all_skills: Sequence[Skill]) -> list[MasteryLevel]:
    topics = dict.fromkeys(skill.exercise.topic for skill in all_skills)
    return [MasteryLevel(t, [s for s in all_skills if s.exercise.topic == t]) for t in topics]


def select_next_skill(candidates: Sequence[Skill], turns: Sequence[Turn]) -> Skill:
    """Select a skill missed in the drill if it is due for a retry, or else the highest priority.

    A skill is eligible `_MIN_TURNS_BETWEEN` turns after it was last asked. A skipped skill waits
    for as many turns as there are other `candidates`.
    """
    by_id = {skill.exercise.id: skill for skill in candidates}
    candidate_turns = [turn for turn in turns if turn[0] in by_id]
    turns_since = {
        id: len(candidate_turns) - position for position, (id, _) in enumerate(candidate_turns, 1)
    }
    skipped = {
        id
        for id, attempt_count in dict(candidate_turns).items()
        if attempt_count == len(by_id[id].credits)
    }

    def is_eligible(id: str) -> bool:
        other_count = len(by_id) - 1
        return turns_since.get(id, other_count) >= (
            other_count if id in skipped else min(_MIN_TURNS_BETWEEN, other_count)
        )

    eligible = list(filter(is_eligible, by_id))
    due = [id for id in eligible if id in turns_since and by_id[id].is_missed]
    remaining = [by_id[id] for id in eligible if id not in due]
    if due and (len(candidate_turns) % _NON_RETRY_INTERVAL or not remaining):
        return by_id[max(due, key=turns_since.__getitem__)]
    return max(remaining, key=lambda skill: skill.priority)
