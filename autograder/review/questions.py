"""The Questions section: each question's scores, with actions to drop it or give full marks."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.formatting import format_number
from autograder.review.names import make_token
from autograder.review.section import InputValues, ListRow, ScreenSection


class QuestionsSection(ScreenSection[str]):
    """Lists the graded cells. An item is a cell's key."""

    name, title = "questions", "Questions"

    def load_items(self) -> dict[str, str]:
        return {make_token(key): key for key in self.sheet.cells if self.sheet.cells[key].points}

    def invalidate_caches(self, decisions: Iterable[Decision]) -> None:
        self.clear_cached("_scores")

    @cached_property
    def _scores(self) -> dict[str, Counter[float | None]]:
        questions = (
            question for result in self.sheet.list_results() for question in result.questions
        )
        scores: dict[str, Counter[float | None]] = {key: Counter() for key in self.sheet.cells}
        for (key, score), count in Counter((q.key, q.score) for q in questions).items():
            scores[key][score and round(score, 2)] += count
        return scores

    def _find_decision(self, key: str) -> Decision | None:
        """Return the decision in force that drops the question `key` or gives it to everyone."""
        return self.sheet.log.find_latest(DecisionKind.DROP, "", key)

    def build_row(self, item: str) -> ListRow:
        if decision := self._find_decision(item):
            return ListRow(
                self.format_heading(item), _describe_decision(decision), "", is_done=True
            )
        points = self.sheet.get_points(item)
        scores = [score for score in self._scores[item].elements() if score is not None]
        if not scores:
            return ListRow(self.format_heading(item), "no marks yet", "–")
        mean = sum(scores) / len(scores)
        note = f"mean {format_number(mean)} of {format_number(points)}"
        return ListRow(self.format_heading(item), note, f"{mean / points:.0%}")

    def get_state(self, item: str) -> object:
        decisions = map(self._find_decision, self.items.values())
        return [decision and decision.id for decision in decisions]

    def build_context(self, item: str) -> dict[str, Any]:
        scores, part = self._scores[item], self.sheet.cells[item].part
        decision = self._find_decision(item)
        cells = [key for key in self.items.values() if part and self.sheet.cells[key].part == part]
        return {
            "question": item,
            "decision_label": decision and _describe_decision(decision),
            "scores": sorted(
                (pair for pair in scores.items() if pair[0] is not None), reverse=True
            ),
            "unmarked_count": scores[None],
            "exercise": part.id if part and len(cells) > 1 else "",
            "task": self.sheet.get_task(next(iter(self.sheet.submissions), ""), item),
        }

    def on_drop(self, item: str, exercise: str, inputs: InputValues) -> None:
        self.service.drop_question(exercise or item, inputs["why"])

    def on_give(self, item: str, exercise: str, inputs: InputValues) -> None:
        self.service.set_full_marks(exercise or item, inputs["why"])

    def on_retract(self, item: str, _: str, inputs: InputValues) -> None:
        while decision := self._find_decision(item):
            self.service.undo_decision(decision.id, inputs["why"])


def _describe_decision(decision: Decision) -> str:
    return "dropped" if decision.kind is DecisionKind.DROP else "given to everyone"
