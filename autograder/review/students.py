"""The Students section: extensions and excusals, also for students with no submission."""

from collections.abc import Iterable
from typing import Any

from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.formatting import format_number
from autograder.review.names import make_token
from autograder.review.section import (
    InputValues,
    ItemRef,
    ListRow,
    ScreenSection,
    attach_errors_to_input,
)


class StudentsSection(ScreenSection[str]):
    """Lists student ids, starting with those who have no submission."""

    name, title = "students", "Students"

    def load_items(self) -> dict[str, str]:
        submissions = self.sheet.submissions
        students = sorted(
            submissions, key=lambda s: (bool(submissions[s].files), self.masker.get_sort_key(s))
        )
        return {self._get_token(student): student for student in students}

    def _get_token(self, student: str) -> str:
        return make_token(self.service.name, self.name, student)

    def invalidate_caches(self, decisions: Iterable[Decision]) -> None:
        """Do nothing: no decision changes the list."""

    def build_row(self, item: str) -> ListRow:
        result = self.sheet.get_result(item)
        details = [result.status.value]
        if result.score is not None:
            details.append(f"{format_number(result.score)} of {format_number(result.max_score)}")
        if result.extension:
            details.append("extended")
        heading = "Handed in" if self.sheet.submissions[item].files else "Handed in nothing"
        is_decided = bool(self._list_decisions(item))
        return ListRow(self.masker(item), " · ".join(details), is_done=is_decided, heading=heading)

    def _list_decisions(self, student: str) -> list[Decision]:
        """Return the student's extension and excusal, if they are in force."""
        latest = (
            self.sheet.log.find_latest(kind, student)
            for kind in (DecisionKind.EXTEND, DecisionKind.EXCUSE)
        )
        return [d for d in latest if d and (d.until or d.kind is DecisionKind.EXCUSE)]

    def get_state(self, item: str) -> object:
        return [decision.id for decision in self._list_decisions(item)]

    def get_initial_inputs(self, item: str) -> InputValues:
        return {"why": "", "until": "", "find": ""}

    def build_context(self, item: str) -> dict[str, Any]:
        return {
            "result": self.sheet.get_result(item),
            "times": self.format_times(item),
            "decisions": self._list_decisions(item),
        }

    def on_find(self, _item: str, _value: str, inputs: InputValues) -> ItemRef | None:
        if not inputs["find"]:
            return None
        with attach_errors_to_input("find"):
            return self.resolve_token(self._get_token(self.masker.find_student(inputs["find"])))

    def on_extend(self, item: str, _: str, inputs: InputValues) -> None:
        with attach_errors_to_input("until"):
            self.service.extend_due_date(item, inputs["until"], inputs["why"])

    def on_excuse(self, item: str, _: str, inputs: InputValues) -> None:
        self.service.excuse_student(item, inputs["why"])

    def on_retract(self, _: str, decision_id: str, inputs: InputValues) -> None:
        self.service.undo_decision(decision_id, inputs["why"])
