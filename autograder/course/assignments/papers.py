"""Draws, stores and marks each student's paper in a released assignment.

This module has access to the keys, so no process that runs student code may import it.
"""

import contextlib
import hashlib
import hmac
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

import msgspec

from autograder.course import course_files
from autograder.course.assignments import notebook_text, papers_v1, settings
from autograder.course.assignments.catalog import Catalog, report_exercise_errors
from autograder.course.assignments.copying import NumericKeyIndex, SubmittedNumbers
from autograder.course.assignments.frozen_question import (
    FrozenQuestion,
    StepWording,
    Wording,
    apply_wording,
    get_outline,
    remove_options,
)
from autograder.course.assignments.parts import Part, build_parts, list_automatic_fields
from autograder.course.assignments.settings import Assignment
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason, make_reason
from autograder.course.storage import JsonFormat
from autograder.in_notebook.ids import normalize_id
from autograder.in_notebook.notebook_format import EXAMPLE_ID
from autograder.marking.exercise import Exercise
from autograder.marking.question import Question
from autograder.marking.steps import NumbersStep
from autograder.marking.verdict import Verdict
from autograder.parser.fields import Field
from autograder.parser.json_values import AnswerParseError
from riskclust.errors import UserError

SHARED = ""
"""The owner of each exercise's own numbers, which everyone gets unless papers are per student."""

_MAX_DRAWS = 200
_MAX_DRAWS_FOR_UNUSED_GIVENS = 5
_MAX_FIGURE_VERSIONS = 16  # every figure is embedded in the notebook


@dataclass(frozen=True)
class ExerciseMark:
    """The verdict on one exercise, with its score in the assignment's points."""

    score: float
    max_score: float
    verdict: Verdict


class ReleasePlan(msgspec.Struct):
    """The values that determine the notebook's cells and the gradebook's points."""

    per_student: bool = msgspec.field(name="per_student")
    outlines: list[tuple[str, list[tuple[str, str, int]]]] = msgspec.field(name="steps")
    points: list[list[float]] = msgspec.field(name="points")


class StoredPapers(msgspec.Struct):
    """The content of papers/NAME.json."""

    plan: ReleasePlan = msgspec.field(name="plan")
    logins: dict[str, str] = msgspec.field(name="logins")  # the owner of the paper that each opens
    versions: dict[str, dict[str, FrozenQuestion]] = msgspec.field(name="versions")
    edition: str = msgspec.field(name="edition")
    source_digest: str = msgspec.field(default="", name="source")
    had_due: bool = msgspec.field(default=False, name="had_due")
    wordings: list[Wording] = msgspec.field(default_factory=list, name="wordings")
    # Of the files that the course's own exercises used, by path. Format 1 did not store them.
    file_digests: dict[str, str] = msgspec.field(default_factory=dict, name="files")


def get_papers_path(root: Path, name: str) -> Path:
    return root / "papers" / f"{name}.json"


def _get_format(root: Path, name: str) -> JsonFormat[StoredPapers]:
    return JsonFormat(StoredPapers, 2, partial(papers_v1.migrate, root, name))


def read_papers(root: Path, name: str) -> StoredPapers | None:
    """Return what was stored at release, or None before that."""
    stored = _get_format(root, name).read(get_papers_path(root, name))
    if stored is None:
        return None
    for id_, _ in stored.plan.outlines:
        if SHARED not in stored.versions.get(id_, {}):
            raise course_files.CorruptFileError(
                get_papers_path(root, name), f"it lacks the numbers of {id_}"
            )
        indexes = {i for version in stored.versions[id_].values() for i in version.wording_indexes}
        if not indexes <= set(range(len(stored.wordings))):
            raise course_files.CorruptFileError(
                get_papers_path(root, name), f"it lacks the wording of {id_}"
            )
    return stored


def _hash_path(path: Path) -> str:
    """Digest a file's content, or a directory's file names. Return "" if it cannot be read."""
    try:
        if path.is_dir():
            content = repr(sorted(entry.name for entry in path.iterdir())).encode()
        else:
            content = path.read_bytes().replace(b"\r\n", b"\n")  # git may convert line endings
    except OSError:
        return ""
    return hashlib.sha256(content).hexdigest()[:12]


def load_release(root: Path, name: str) -> Release | None:
    """Return the released assignment `name`, or None if it is an ordinary nbgrader assignment."""
    stored = read_papers(root, name)
    if not stored:
        if name in settings.list_assignments(root):
            raise UserError(
                f"There is no papers/{name}.json. Run `riskclust release {name}` or, if students "
                "have the notebook already, restore that file from a backup."
            )
        return None
    release = Release(root, settings.read_assignment(root, name), stored)
    if release.plan != stored.plan:
        raise UserError(
            f"The exercises, steps or points of {name} have changed since it was released. "
            f"Run `riskclust release {name}`; each student keeps their numbers."
        )
    return release


class Release:
    """An assignment with the versions of its exercises that were released."""

    def __init__(self, root: Path, assignment: Assignment, stored: StoredPapers | None) -> None:
        self.root, self.assignment = root, assignment
        self._catalog = Catalog(root)
        try:
            self.exercises = {id_: self._catalog.find_exercise(id_) for id_ in assignment.exercises}
        except UserError as error:
            raise UserError(f"assignments/{assignment.name}.toml: {error}") from error
        self.versions = stored.versions if stored else {}
        self.logins = stored.logins if stored else {}
        self._wordings = stored.wordings if stored else []
        self._file_digests = stored.file_digests if stored else {}
        self.get_question = lru_cache(maxsize=256)(self._build_question)
        self.parts = build_parts(
            assignment, [self.get_question(id_, SHARED) for id_ in self.exercises]
        )

    @property
    def plan(self) -> ReleasePlan:
        outlines = [(id_, get_outline(self.get_question(id_, SHARED))) for id_ in self.exercises]
        points = [list(part.cell_points) for part in self.parts]
        return ReleasePlan(self.assignment.per_student, outlines, points)

    @property
    def files(self) -> list[Path]:
        """The course files that determine the marks: the papers and the custom exercises."""
        return [
            get_papers_path(self.root, self.assignment.name),
            *self._catalog.list_files(self.exercises),
        ]

    @cached_property
    def key_index(self) -> NumericKeyIndex:
        return NumericKeyIndex({id_: self.versions[id_] for id_ in self.exercises})

    def get_part(self, exercise: str) -> Part:
        return next(part for part in self.parts if part.id == exercise)

    def get_paper(self, student: str) -> Paper:
        return Paper(self, student if self.assignment.per_student else SHARED)

    def freeze_question(self, exercise: str, owner: str) -> Question:
        """Fix the givens of `owner` permanently, with the exercise's current wording and key."""
        question = self.get_question(exercise, owner)
        if get_outline(question) != get_outline(self.get_question(exercise, SHARED)):
            raise UserError(f"{exercise} now has other steps for {owner} than for the others.")
        versions = self.versions.setdefault(exercise, {})
        is_same = owner in versions and not self.has_changed(exercise, owner)
        earlier = versions[owner].get_wordings(self._wordings) if is_same else []
        latest = tuple(StepWording.from_field(step.field) for step in question.steps)
        wordings = [*(each for each in earlier if each != latest), remove_options(latest)]
        indexes = tuple(map(self._add_wording, wordings))
        versions[owner] = FrozenQuestion.from_question(question, indexes)
        self._used_givens[exercise].add(repr(question.givens))
        return question

    def has_changed(self, exercise: str, owner: str) -> bool:
        """Return whether the exercise may differ in meaning from the paper of `owner`."""
        frozen = self.versions[exercise][owner]
        return frozen.has_changed(self.get_question(exercise, owner), lambda: self._is_edited)

    def write_papers(
        self, edition: str, source_digest: str, exercise_files: Iterable[Path]
    ) -> None:
        """Write papers/NAME.json. The course's own exercises use `exercise_files`."""
        digests = {}
        for file in exercise_files:
            relative = file.relative_to(self.root) if file.is_relative_to(self.root) else file
            digests[relative.as_posix()] = _hash_path(file)
        name, had_due = self.assignment.name, bool(self.assignment.due)
        stored = StoredPapers(
            self.plan,
            self.logins,
            self.versions,
            edition,
            source_digest,
            had_due,
            self._wordings,
            digests,
        )
        _get_format(self.root, name).write(get_papers_path(self.root, name), stored)

    @cached_property
    def _is_edited(self) -> bool:
        """Whether a file that the course's own exercises used may have changed since release."""
        digests = self._file_digests.items()
        return not digests or any(_hash_path(self.root / f) != digest for f, digest in digests)

    @cached_property
    def _wording_indexes(self) -> dict[Wording, int]:
        return {wording: index for index, wording in enumerate(self._wordings)}

    def _add_wording(self, new: Wording) -> int:
        """Return the index of `new` in the stored wordings, appending it if it is not there."""
        if self._wording_indexes.setdefault(new, len(self._wordings)) == len(self._wordings):
            self._wordings.append(new)
        return self._wording_indexes[new]

    def _build_released_question(self, exercise: Exercise, frozen: FrozenQuestion) -> Question:
        """Return the question in its current wording, parsing answers by its released wordings."""
        question = frozen.build_question(exercise, lambda: self._is_edited)
        fields = [step.field for step in question.steps]
        wordings = frozen.get_wordings(self._wordings)
        is_reworded = wordings not in ([], [tuple(map(StepWording.from_field, fields))])
        if is_reworded and not frozen.has_changed(question, lambda: self._is_edited):
            question.set_released_fields([apply_wording(fields, each) for each in wordings])
        return question

    def _build_question(self, id_: str, owner: str) -> Question:
        exercise = self.exercises[id_]
        if frozen := self.versions.get(id_, {}).get(owner):
            return self._build_released_question(exercise, frozen)
        if owner != SHARED and exercise.draw is None:
            return self.get_question(id_, SHARED)
        with report_exercise_errors(f"The exercise {id_} failed", exercise):
            return exercise.question() if owner == SHARED else self._draw_question(id_, owner)

    def _draw_question(self, id_: str, owner: str) -> Question:
        """Draw givens seeded by the course's secret, avoiding public and used ones if possible."""
        shared = self.get_question(id_, SHARED)
        if shared.figure:
            owner = str(self._derive_seed(id_, owner) % _MAX_FIGURE_VERSIONS)
        used_givens = {repr(shared.givens)} if shared.figure else self._used_givens[id_]
        for attempt in range(_MAX_DRAWS):
            drawn = self.exercises[id_].question(self._derive_seed(id_, owner, str(attempt)))
            if attempt < _MAX_DRAWS_FOR_UNUSED_GIVENS and repr(drawn.givens) in used_givens:
                continue
            if get_outline(drawn) == get_outline(shared):
                return drawn
        raise UserError("its versions have different steps, so it cannot be set per student")

    @cached_property
    def _used_givens(self) -> dict[str, set[str]]:
        """The `repr` of the givens on every existing paper, by exercise."""
        return {
            id_: {repr(version.givens) for version in self.versions.get(id_, {}).values()}
            for id_ in self.exercises
        }

    @cached_property
    def _secret(self) -> bytes:
        return course_files.read_secret(self.root).encode()

    def _derive_seed(self, *components: str) -> int:
        message = "\n".join([self.assignment.name, *components]).encode()
        return int.from_bytes(hmac.digest(self._secret, message, "sha256")[:8])


@dataclass(frozen=True)
class Paper:
    """One student's questions. `owner` is `SHARED` if the whole class has the same paper."""

    release: Release
    owner: str

    @property
    def is_issued(self) -> bool:
        """Whether the released notebook contains this paper."""
        return all(self.owner in self.release.versions[id_] for id_ in self.release.exercises)

    def get_question(self, exercise: str) -> Question:
        return self.release.get_question(exercise, self.owner)

    def list_fields(self, exercise: str) -> list[Field]:
        return [
            self.get_field(exercise, f.name)
            for f in list_automatic_fields(self.get_question(exercise))
        ]

    def get_field(self, exercise: str, name: str) -> Field:
        """Return the step's field as it was first released."""
        step = next(s for s in self.get_question(exercise).steps if s.field.name == name)
        return step.released_fields[0] if step.released_fields else step.field

    def mark_exercise(
        self, exercise: str, answers: Mapping[str, object], *, follow_through: bool = True
    ) -> ExerciseMark:
        question, points = self.get_question(exercise), self.release.get_part(exercise).points
        with report_exercise_errors(f"The exercise {exercise} failed in marking"):
            verdict = question.check(**answers)
        if not follow_through:
            verdict = verdict.remove_follow_through()
        score = round(points * verdict.score / verdict.max_score, 4) if verdict.max_score else 0.0
        return ExerciseMark(score, points, verdict)

    def find_review_reasons(
        self, answers: Mapping[str, Mapping[str, object]], typed_id: object
    ) -> list[ReviewReason]:
        """Return the reasons to review this paper. `answers` is keyed by exercise."""
        assignment = self.release.assignment.name
        if not self.is_issued:
            return [make_reason(ReasonCode.NO_PAPER, assignment=assignment)]
        reasons = [
            make_reason(ReasonCode.EXERCISE_CHANGED, questions=[id_], assignment=assignment)
            for id_ in self.release.exercises
            if self.release.has_changed(id_, self.owner)
        ]
        typed = normalize_id(str(typed_id))
        opened_owner = self.release.logins.get(typed, SHARED if typed == EXAMPLE_ID else self.owner)
        if self.owner not in (opened_owner, SHARED):
            code = ReasonCode.OPENS_OTHER_PAPER if opened_owner else ReasonCode.OPENS_EXAMPLE
            reasons.append(make_reason(code, students=filter(None, [opened_owner])))
        if match := self._find_other_paper(answers):
            owner, exercises = match
            code = ReasonCode.MATCHES_OTHER_PAPER if owner else ReasonCode.MATCHES_EXAMPLE
            reasons.append(make_reason(code, questions=exercises, students=filter(None, [owner])))
        return reasons

    def find_copied_exercises(self, answers: Mapping[str, Mapping[str, object]]) -> set[str]:
        """Return the exercises whose answers are another paper's. `answers` is by exercise."""
        if not (self.is_issued and (match := self._find_other_paper(answers))):
            return set()
        return self.release.key_index.find_exercises(
            self.owner, match[0], self._iter_submitted_numbers(answers)
        )

    def _find_other_paper(
        self, answers: Mapping[str, Mapping[str, object]]
    ) -> tuple[str, list[str]] | None:
        """Return the owner of another paper that `answers` fit beyond chance, and the exercises.

        One genuine error can equal a classmate's key, and then every carried step does too. So the
        match must also hold without the exercises that earned follow-through marks.
        """
        find_match = partial(self.release.key_index.find_matching_paper, self.owner)
        if not (match := find_match(self._iter_submitted_numbers(answers))):
            return None
        unexplained = {
            id_: submitted
            for id_, submitted in answers.items()
            if not self.mark_exercise(id_, submitted).verdict.carried_score
        }
        return match if find_match(self._iter_submitted_numbers(unexplained)) else None

    def format_question(self, exercise: str) -> str:
        return notebook_text.format_question(self.get_question(exercise))

    def format_check_output(self, exercise: str, mark: ExerciseMark) -> list[str]:
        """Return the check cell's Markdown: the marks by step, and the formgrader's rubric."""
        part, question = self.release.get_part(exercise), self.get_question(exercise)
        marks = notebook_text.format_marks(mark.verdict, part)
        rubric = notebook_text.format_rubric(question, part)
        return [text for text in (marks, rubric) if text]

    def _iter_submitted_numbers(
        self, answers: Mapping[str, Mapping[str, object]]
    ) -> Iterator[SubmittedNumbers]:
        for exercise, submitted in answers.items():
            for step in self.get_question(exercise).steps:
                if not isinstance(step, NumbersStep):
                    continue
                name, places = step.field.name, step.field.places
                with contextlib.suppress(AnswerParseError):
                    if parsed := step.parse_answer(submitted.get(name)):
                        is_explained = step.is_correct(parsed) or bool(step.find_slip(parsed))
                        yield SubmittedNumbers(exercise, name, parsed, places, is_explained)
