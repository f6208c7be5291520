"""The Reviews section: each reason to review a student's work, with its evidence."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from autograder.course.grading.record import QuestionResult
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.course.scoring.marking_sheet import Review
from autograder.course.scoring.results import Status
from autograder.review import answer_keys
from autograder.review.names import make_token
from autograder.review.section import (
    InputValues,
    ListRow,
    ScreenSection,
    attach_errors_to_input,
    parse_points,
)
from riskclust.errors import UserError


class ReviewsSection(ScreenSection[Review]):
    """Lists reviews by reason, most frequent first. `WrittenSection` has the unmarked answers."""

    name, title = "reviews", "Reviews"

    @cached_property
    def _by_code(self) -> dict[ReasonCode, list[Review]]:
        reviews_by_code = defaultdict(list)
        for review in self.sheet.list_reviews():
            if review.pending or not self.sheet.submissions[review.student].record.questions:
                reviews_by_code[review.reason.code].append(review)
        return reviews_by_code

    def load_items(self) -> dict[str, Review]:
        items = {}
        groups = sorted(self._by_code.values(), key=lambda group: (-len(group), group[0].title))
        for group in groups:
            for review in sorted(group, key=lambda r: self.masker.get_sort_key(r.student)):
                digest = self.sheet.submissions[review.student].work_digest
                items[make_token(review.student, str(review.reason), digest)] = review
        return items

    def invalidate_caches(self, decisions: Iterable[Decision]) -> None:
        self.clear_cached("items", "_by_code")

    def list_pending(self) -> list[str]:
        return list(self.items)

    def count_awaiting_marks(self) -> int:
        return len(self.sheet.list_reviews()) - len(self.items)

    def count_missing(self) -> int:
        return sum(result.status is Status.MISSING for result in self.sheet.list_results())

    def build_row(self, item: Review) -> ListRow:
        first = self._by_code[item.reason.code][0]
        columns = ", ".join(self.sheet.cells[key].column for key in item.questions)
        heading = self.masker.mask_review(first.reason, first.student, first.title)
        return ListRow(self.masker(item.student), columns, heading=heading)

    def get_state(self, item: Review) -> object:
        result = self.sheet.get_result(item.student)
        return result.extension, [(q.score, q.max_score, q.is_manual) for q in result.questions]

    def _list_similar(self, item: Review) -> list[Review]:
        return [review for review in self._by_code[item.reason.code] if review.pending]

    def get_initial_inputs(self, item: Review) -> InputValues:
        return {"why": "", "until": ""} | {f"points-{n}": "" for n in range(len(self.sheet.cells))}

    def build_context(self, item: Review) -> dict[str, Any]:
        result, similar = self.sheet.get_result(item.student), self._list_similar(item)
        marked = {question.key: question for question in result.questions}
        questions = [
            marked.get(key) or QuestionResult.from_cell(cell)
            for key, cell in self.sheet.cells.items()
        ]
        return {
            "review": item,
            "reason": self.masker.mask_review(item.reason, item.student),
            "result": result,
            "other_reasons": [
                self.masker.mask_review(reason, item.student)
                for reason in result.reasons
                if reason != item.reason
            ],
            "similar_count": len(similar),
            "similar_digest": _hash_reviews(similar),
            "times": self.format_times(item.student),
            "overridden_keys": {
                key
                for key in self.sheet.cells
                if self.sheet.log.find_latest(DecisionKind.DROP, "", key)
            },
            "questions": [(q, self._build_step_rows(item, q)) for q in questions],
        }

    def _build_step_rows(self, review: Review, question: QuestionResult) -> list[dict[str, Any]]:
        """Return each step's answer, with the keys of the student and of the named classmates."""
        students = (review.student, *review.classmates) if question.steps else ()
        papers = [answer_keys.get_steps(self.sheet, student, question.key) for student in students]
        return [
            {
                "label": step.label,
                "outcome": step.outcome,
                "submitted": answer_keys.format_answer(
                    papers[0][step.name], step.answer, self.masker, review.student
                ),
                "expected": [answer_keys.format_key(paper[step.name]) for paper in papers],
            }
            for step in question.steps
            if step.name in papers[0]
        ]

    def submit_inputs(self, item: Review, inputs: InputValues) -> None:
        """Validate every input before recording any mark."""
        marks = {}
        for index, key in enumerate(self.sheet.cells):
            input_name = f"points-{index}"
            if text := inputs.get(input_name):
                prefix = f"No mark was saved. Correct “{self.format_heading(key)}”. "
                with attach_errors_to_input(input_name, prefix):
                    marks[key] = parse_points(text, self.sheet.get_points(key))
        for key, points in marks.items():
            self.service.set_mark(item.student, key, points, inputs["why"])

    def on_settle(self, item: Review, _: str, inputs: InputValues) -> None:
        self.service.settle_reviews([item], inputs["why"])

    def on_settle_all(self, item: Review, digest: str, inputs: InputValues) -> None:
        similar = self._list_similar(item)
        if _hash_reviews(similar) != digest:
            raise UserError("The reviews like it have changed, so none was settled. Look again.")
        self.service.settle_reviews(similar, inputs["why"])

    def on_extend(self, item: Review, _: str, inputs: InputValues) -> None:
        with attach_errors_to_input("until"):
            self.service.extend_due_date(item.student, inputs["until"], inputs["why"])

    def on_excuse(self, item: Review, _: str, inputs: InputValues) -> None:
        self.service.excuse_student(item.student, inputs["why"])


def _hash_reviews(reviews: list[Review]) -> str:
    return make_token(repr([(review.student, review.pending) for review in reviews]))
