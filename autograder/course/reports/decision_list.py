"""Formats decisions as text."""

from collections.abc import Sequence

from autograder.course.scoring.answer_groups import compute_step_points
from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.course.scoring.marking_sheet import MarkingSheet
from autograder.formatting import format_number, format_truncated_list


def format_log_line(sheet: MarkingSheet, decision_id: str) -> str:
    """Return one line with the decision's id, time, author, effect, rationale and state."""
    transaction = sheet.log.transactions[decision_id]
    first = transaction[0]
    rationale = f" Why: {first.rationale}" if first.rationale else ""
    state = describe_state(sheet, decision_id)
    state_suffix = f" [{state}]" if state else ""
    heading = f"{decision_id}  {first.created_at:%Y-%m-%d %H:%M}  {first.author}"
    return f"{heading}: {describe_transaction(sheet, transaction)}{rationale}{state_suffix}"


def describe_state(sheet: MarkingSheet, decision_id: str) -> str:
    """Return "undone", "replaced", the ids that dispute the decision, or "" if it is in force."""
    log = sheet.log
    if decision_id in log.undone:
        return "undone"
    candidates = [(d, log.list_in_force(*d.subject)) for d in log.transactions[decision_id]]
    active = [(decision, in_force) for decision, in_force in candidates if decision in in_force]
    conflicting_ids = {
        other.id for d, in_force in active for other in in_force if not d.has_same_outcome(other)
    }
    if conflicting_ids:
        return f"disagrees with {', '.join(sorted(conflicting_ids))}"
    return "" if active else "replaced"


def describe_transaction(sheet: MarkingSheet, transaction: Sequence[Decision]) -> str:
    """Describe `transaction`, with one sentence for all students who have the same decision."""
    by_sentence: dict[str, dict[str, Decision]] = {}  # by what was decided, then by student
    for decision in transaction:
        sentence = _describe_decision(sheet, decision, students="")
        by_sentence.setdefault(sentence, {})[decision.student] = decision
    sentences = []
    for by_student in by_sentence.values():
        first = next(iter(by_student.values()))
        sentences.append(_describe_decision(sheet, first, format_truncated_list(list(by_student))))
    if len(sentences) > 2:
        sentences[2:] = [f"And {len(sentences) - 2} more."]
    return " ".join(sentences)


def _describe_decision(sheet: MarkingSheet, decision: Decision, students: str) -> str:
    cell = sheet.cells.get(decision.question)
    question = cell.column if cell else decision.question
    comment = sheet.log.find_latest(DecisionKind.COMMENT, "", decision.comment)
    text = comment.text if comment else ""
    note = f" Comment: “{text}”" if text else ""
    reason = decision.reason and (decision.reason.details.get("text") or decision.reason.summary)
    match decision.kind:
        case DecisionKind.MARK:
            score = _format_score(decision, cell.points if cell else 0)
            return f"Marked {question} for {students}: {score}."
        case DecisionKind.ACCEPT if decision.student:
            return f"Accepted the unreadable answers that end with their key, for {students}.{note}"
        case DecisionKind.ACCEPT:
            answer = decision.value or f"the slip {decision.slip}"
            paper = f", on the numbers of {decision.paper}" if decision.paper else ""
            score = _format_score(decision, compute_step_points(cell, decision.step) if cell else 0)
            return f"Gave {score} for {answer} in {question}.{decision.step}{paper}.{note}"
        case DecisionKind.EXTEND if decision.until:
            return f"Extended the due date for {students} to {decision.until:%Y-%m-%d %H:%M%z}."
    return {
        DecisionKind.NOTE: f"Commented on {question} for {students}: “{decision.text}”",
        DecisionKind.COMMENT: f"Worded the comment {decision.comment}: “{decision.text}”",
        DecisionKind.ATTACH: f"Commented on {question} for {students}: “{text}”",
        DecisionKind.DETACH: f"Took a comment off {question} for {students}: “{text}”",
        DecisionKind.DROP: f"Dropped {question}.",
        DecisionKind.GIVE: f"Gave everyone full marks for {question}.",
        DecisionKind.EXTEND: f"Ended the extension for {students}.",
        DecisionKind.EXCUSE: f"Excused {students}.",
        DecisionKind.FLAG: f"Flagged {students}.",
        DecisionKind.SETTLE: f"Settled for {students}: “{reason}”",
        DecisionKind.UNDO: f"Undid {decision.undoes}.",
    }[decision.kind]


def _format_score(decision: Decision, points: float | None) -> str:
    """Format the decision's score, scaled to the question's current `points`."""
    points = points or decision.max_score
    score, extra = (
        decision.scale_score(amount, points) for amount in (decision.score, decision.extra)
    )
    text = "no mark by hand"
    if score is not None:
        text = f"{format_number(score)} of {format_number(points)}"
    text += f", with {extra:g} extra credit" if extra else ""
    return text + (f" (rubric {', '.join(map(str, decision.ticks))})" if decision.ticks else "")
