"""The class report: students to review, scores, question statistics and the commonest slips."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.course.grading.record import QuestionResult
from autograder.course.reports import pages
from autograder.course.scoring.results import Result, Status
from autograder.marking.topics import Topic

_MAX_LISTED_SLIPS = 8
_MIN_COLLAPSED_GROUP_SIZE = 6  # students with the same reasons, listed under one heading
_STATUSES_BY_PRIORITY = [Status.UNREADABLE, Status.REVIEW, Status.MISSING]


@dataclass
class QuestionStatistics:
    """The class's results on one question."""

    title: str
    max_score: float
    scores: list[float] = field(default_factory=list)
    unmarked_count: int = 0
    losses_by_step: Counter[str] = field(default_factory=Counter)  # student counts

    def add_result(self, question: QuestionResult) -> None:
        if question.score is None:
            self.unmarked_count += 1
        else:
            self.scores.append(question.score)
        if len(steps := [step for step in question.steps if step.max_score]) > 1:
            self.losses_by_step.update(step.label for step in steps if step.score < step.max_score)

    @property
    def score_counts(self) -> dict[str, int]:
        full = sum(score >= self.max_score for score in self.scores)
        none = sum(score <= 0 for score in self.scores)
        part = len(self.scores) - full - none
        return {"full": full, "part": part, "none": none, "waiting": self.unmarked_count}


def render_page(
    results: Sequence[Result],
    *,
    title: str,
    notes: Sequence[str] = (),
    links: Mapping[str, str] | None = None,
) -> str:
    """Render the report. `links` has each student's feedback path, relative to the report."""
    scores = sorted(result.score for result in results if result.score is not None)
    max_score = max((result.max_score for result in results), default=0)
    bins = Counter(min(int(10 * score / max_score + 1e-9), 9) for score in scores if max_score)
    ungrouped, groups = _group_by_reason(results)
    return pages.render_template(
        "report.html",
        title=title,
        results=results,
        notes=notes,
        links=links or {},
        statuses={status: sum(r.status == status for r in results) for status in Status},
        ungrouped=ungrouped,
        groups=groups,
        scores=scores if max_score else [],
        max_score=max_score,
        mean=statistics.fmean(scores or [0]),
        median=statistics.median(scores or [0]),
        bins=[bins[decile] for decile in range(10)],
        has_unmarked=any(result.questions and not result.is_complete for result in results),
        questions=_compute_question_statistics(results),
        slips=_count_slips(results).most_common(_MAX_LISTED_SLIPS) if max_score else [],
    )


def _group_by_reason(results: Sequence[Result]) -> tuple[list[Result], dict[str, list[Result]]]:
    """Return the results to list individually, and the large groups by their shared reason."""
    by_reason = defaultdict(list)
    for status in _STATUSES_BY_PRIORITY:
        for result in results:
            if result.status == status:
                by_reason[" ".join(map(str, result.reasons)) or status].append(result)
    groups = {
        reason: group
        for reason, group in by_reason.items()
        if len(group) >= _MIN_COLLAPSED_GROUP_SIZE
    }
    ungrouped = [r for reason, group in by_reason.items() if reason not in groups for r in group]
    return ungrouped, groups


def _compute_question_statistics(results: Sequence[Result]) -> list[QuestionStatistics]:
    statistics_by_key: dict[str, QuestionStatistics] = {}
    for result in results:
        for question in result.questions:
            if question.max_score:
                new = QuestionStatistics(question.title, question.max_score)
                statistics_by_key.setdefault(question.key, new).add_result(question)
    return list(statistics_by_key.values())


def _count_slips(results: Sequence[Result]) -> Counter[tuple[str, Topic]]:
    """Count the students who made each slip at least once."""
    counts: Counter[tuple[str, Topic]] = Counter()
    for result in results:
        steps = [step for question in result.questions for step in question.steps if step.slip]
        counts.update(dict.fromkeys([(s.slip_name, Topic.named(s.slip_topic)) for s in steps], 1))
    return counts
