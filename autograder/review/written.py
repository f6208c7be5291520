"""The Written section: answers that a person marks, one at a time and question by question."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from autograder.course.commands.decisions import validate_comment
from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.course.scoring.marking_sheet import Comment, ManualAnswer
from autograder.review.names import make_token
from autograder.review.section import (
    InputValues,
    ItemRef,
    ScreenSection,
    attach_errors_to_input,
    parse_points,
)
from riskclust.errors import UserError


class WrittenItem(NamedTuple):
    """One answer to `question`, identified by its authors."""

    students: list[str]  # several for a group's work
    question: str


class WrittenSection(ScreenSection[WrittenItem]):
    """Displays an answer between its question and its rubric."""

    name, title = "written", "Written"

    @cached_property
    def _tokens(self) -> dict[str, dict[str, str]]:
        """The item tokens by question and student. The members of a group share one."""
        tokens_by_question = {}
        for key in self.sheet.cells:
            tokens = {}
            for student in self.sheet.list_manual_students(key):
                submission = self.sheet.submissions[student]
                metadata = submission.metadata
                owner = (metadata.group, metadata.digest) if metadata.group else (student,)
                tokens[student] = make_token(*owner, key, submission.get_answer_digest(key))
            if tokens:
                tokens_by_question[key] = tokens
        return tokens_by_question

    @cached_property
    def _queues(self) -> dict[str, list[str]]:
        """Each question's tokens in order. The order varies, so no student is always last."""
        return {key: sorted(set(tokens.values())) for key, tokens in self._tokens.items()}

    @cached_property
    def _pending_tokens(self) -> set[str]:
        return {token for token, answer in self.items.items() if self._needs_mark(answer)}

    def _needs_mark(self, item: WrittenItem) -> bool:
        return any(self.sheet.needs_marking(student, item.question) for student in item.students)

    def load_items(self) -> dict[str, WrittenItem]:
        items = {
            token: WrittenItem([], key) for key, queue in self._queues.items() for token in queue
        }
        for tokens in self._tokens.values():
            for student, token in tokens.items():
                items[token].students.append(student)
        return items

    def invalidate_caches(self, decisions: Iterable[Decision]) -> None:
        for decision in decisions:
            if decision.kind in (DecisionKind.DROP, DecisionKind.GIVE, DecisionKind.EXCUSE):
                self.clear_cached("items", "_tokens", "_queues", "_pending_tokens")
                continue
            for tokens in self._tokens.values():
                if token := tokens.get(decision.student):
                    if self._needs_mark(self.items[token]):
                        self._pending_tokens.add(token)
                    else:
                        self._pending_tokens.discard(token)

    def _get_displayed_answer(self, item: WrittenItem) -> ManualAnswer:
        """Return the item's answer. For a group, prefer a member whose answer is unmarked."""
        student = max(
            item.students, key=lambda member: self.sheet.needs_marking(member, item.question)
        )
        return self.sheet.get_manual_answer(student, item.question)

    def list_pending(self) -> list[str]:
        return list(filter(self._pending_tokens.__contains__, self.items))

    def get_state(self, item: WrittenItem) -> object:
        answers = (
            self.sheet.get_manual_answer(student, item.question) for student in item.students
        )
        return [
            (answer.score, answer.ticks, answer.comments, answer.needs_marking)
            for answer in answers
        ]

    def get_initial_inputs(self, item: WrittenItem) -> InputValues:
        return {"points": "", "comment": "", "find": ""}

    def build_context(self, item: WrittenItem) -> dict[str, Any]:
        answer = self._get_displayed_answer(item)
        task = self.sheet.get_task(answer.student, item.question)
        queue = self._queues[item.question]
        reasons = [] if task.rubric else self._list_review_reasons(answer.student, item.question)
        question_comments, other_comments = self._partition_comments(item.question)
        return {
            "question": item.question,
            "task": task,
            "answer": answer,
            "position": queue.index(self._tokens[item.question][answer.student]) + 1,
            "other_member_count": len(item.students) - 1,
            "progress": {
                key: (len(tokens) - len(self._pending_tokens.intersection(tokens)), len(tokens))
                for key, tokens in self._queues.items()
            },
            "reasons": reasons,
            "comments": question_comments,
            "other_comments": other_comments,
        }

    def _list_review_reasons(self, student: str, question: str) -> list[str]:
        """Return the pending review messages, such as the saved check of code that was not run."""
        return [
            self.masker.mask_review(review.reason, student)
            for review in self.sheet.list_reviews()
            if review.student == student and review.pending and question in review.questions
        ]

    def _partition_comments(self, question: str) -> tuple[list[Comment], list[Comment]]:
        """Return the comments ever used on `question`, and the others.

        The former are in order of first use, so that their keyboard shortcuts do not change.
        """
        known = {comment.id: comment for comment in self.sheet.list_comments()}
        first_decisions = (transaction[0] for transaction in self.sheet.log.transactions.values())
        used = (
            d.comment
            for d in first_decisions
            if d.question == question and d.kind is DecisionKind.ATTACH
        )
        question_comments = [known.pop(id_) for id_ in dict.fromkeys(used) if id_ in known]
        return question_comments, list(known.values())

    def _apply_to_members(
        self, item: WrittenItem, decide: Callable[..., str], *arguments: object
    ) -> None:
        """Call `decide(student, question, *arguments)` for each author of `item`."""
        for student in item.students:
            decide(student, item.question, *arguments)

    def submit_inputs(self, item: WrittenItem, inputs: InputValues) -> None:
        """Validate both inputs before recording either."""
        points, comment = None, inputs["comment"]
        if inputs["points"]:
            with attach_errors_to_input("points"):
                points = parse_points(inputs["points"], self.sheet.get_points(item.question))
        if comment:
            with attach_errors_to_input("comment"):
                validate_comment(comment)
        if points is not None:
            self._apply_to_members(item, self.service.set_mark, points)
        if comment:
            comment_id = self.service.save_comment(comment)
            self._apply_to_members(item, self.service.attach_comment, comment_id)

    def on_tick(self, item: WrittenItem, line: str, _: InputValues) -> None:
        ticks = set(self._get_displayed_answer(item).ticks or ()) ^ {int(line)}
        self._apply_to_members(item, self.service.mark_by_rubric, ticks)

    def on_whole(self, item: WrittenItem, fraction: str, _: InputValues) -> None:
        """Give full marks if `fraction` is "1", and none if it is "0"."""
        if line_count := len(self.sheet.get_task(item.students[0], item.question).rubric):
            ticks = range(1, line_count * int(fraction) + 1)
            self._apply_to_members(item, self.service.mark_by_rubric, ticks)
        else:
            points = self.sheet.get_points(item.question) * int(fraction)
            self._apply_to_members(item, self.service.set_mark, points)

    def on_confirm(self, item: WrittenItem, *_: object) -> None:
        if (answer := self._get_displayed_answer(item)).ticks is None:
            self._apply_to_members(item, self.service.set_mark, answer.score)
        else:
            self._apply_to_members(item, self.service.mark_by_rubric, answer.ticks)

    def on_clear(self, item: WrittenItem, *_: object) -> None:
        self._apply_to_members(item, self.service.set_mark, None)

    def on_attach(self, item: WrittenItem, comment_id: str, _: InputValues) -> None:
        should_attach = comment_id not in self._get_displayed_answer(item).comments
        self._apply_to_members(item, self.service.attach_comment, comment_id, should_attach)

    def on_question(self, item: WrittenItem, position: str, _: InputValues) -> ItemRef:
        queue = list(self._queues.values())[int(position) % len(self._queues)]
        return self.resolve_token(next(filter(self._pending_tokens.__contains__, queue), queue[0]))

    def on_find(self, item: WrittenItem, _: str, inputs: InputValues) -> ItemRef | None:
        """Go to an answer by its number, or by its student's code, name or id."""
        if not (query := inputs["find"]):
            return None
        queue = self._queues[item.question]
        numbers = [str(number) for number in range(1, len(queue) + 1)]
        if query in numbers and (self.masker.is_enabled or query not in self.sheet.submissions):
            return self.resolve_token(queue[int(query) - 1])
        with attach_errors_to_input("find"):
            if match := self._tokens[item.question].get(self.masker.find_student(query)):
                return self.resolve_token(match)
            raise UserError("That student has no answer to this question to mark.")
