"""The commands that record decisions. Each then rewrites the table, the pages and the upload."""

from collections import defaultdict
from typing import Any

import click

from autograder.cli.terminal import (
    STUDENT_HELP,
    explain_publish_errors,
    find_course_directory,
    print_lines,
    student_option,
    unconfined_option,
)
from autograder.formatting import MAX_LISTED_ITEMS, format_number, format_truncated_list
from riskclust.errors import UserError
lazy from autograder.course.commands.decisions import DecisionService, open_decision_service
lazy from autograder.course.reports.decision_list import (
    describe_state,
    describe_transaction,
    format_log_line,
)
lazy from autograder.course.reports.summary import format_summary
lazy from autograder.course.scoring.marking_sheet import Review

_comment_option = click.option("--comment", default="", metavar="TEXT", help="For their feedback.")
_why_option = click.option(
    "--why", "rationale", default="", metavar="TEXT", help="Kept with the decision."
)


class _DecisionCommand(click.Command):
    """A command with NAME, --why and --unconfined, whose callback gets a `DecisionService`.

    The callback returns the decision's id, "" if it was already in force, or None if it only
    printed a list.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.insert(0, click.Argument(["name"]))
        _why_option(self)
        unconfined_option(self)

    def invoke(self, ctx: click.Context) -> None:
        name, unconfined = ctx.params.pop("name"), ctx.params.pop("unconfined")
        service = open_decision_service(find_course_directory(), name, unconfined=unconfined)
        ctx.params["service"] = service
        previous_outcomes = {r.student: (r.status, r.score) for r in service.sheet.list_results()}
        if (decision_id := super().invoke(ctx)) is None:
            print_lines(*service.notes)
            return
        _print_effect(service, decision_id, previous_outcomes)
        with explain_publish_errors(service.name):
            summary = service.publish_outputs()
        print_lines(*format_summary(service.name, summary, list_students=False))


def _print_effect(
    service: DecisionService, decision_id: str, previous_outcomes: dict[str, Any]
) -> None:
    """Print the decision, the students whose result it changes, and how to undo it."""
    if not decision_id:
        print_lines("That was decided already.")
        return
    changed_students = [
        r.student
        for r in service.sheet.list_results()
        if (r.status, r.score) != previous_outcomes[r.student]
    ]
    transaction = service.log.transactions[decision_id]
    effect = "No result changes."
    if changed_students:
        effect = f"It changes the result of {format_truncated_list(changed_students)}."
    if not transaction[0].undoes:
        effect += f" To take it back: riskclust undo {service.name} {decision_id}"
    print_lines(describe_transaction(service.sheet, transaction), effect)


# A negative answer looks like an option.
@click.command("accept", cls=_DecisionCommand, context_settings={"ignore_unknown_options": True})
@click.argument("step", metavar="[EXERCISE.STEP]", required=False)
@click.argument("answer", required=False)
@click.option("--slip", metavar="SLIP", help="In place of ANSWER: everyone who made this slip.")
@click.option("--student", default="", metavar="ID", help="With per-student papers, whose numbers.")
@click.option(
    "--batch",
    metavar="CODE",
    help="In place of ANSWER: the unreadable answers that end with their key, as listed.",
)
@click.option("--points", type=float, help="Part marks. By default, all that the step is worth.")
@_comment_option
def accept_answer(
    service: DecisionService,
    step: str | None,
    answer: str | None,
    slip: str | None,
    student: str,
    batch: str | None,
    points: float | None,
    comment: str,
    rationale: str,
) -> str | None:
    """Give marks to everyone who gave ANSWER, however they typed it.

    With no ANSWER, list the answers that lost marks, commonest first.
    """
    if batch is not None:
        if answer is not None or slip or student or points is not None:
            raise UserError("--batch takes no ANSWER, --slip, --student or --points.")
        return _accept_batch(service, step, batch, comment, rationale)
    if not step or (answer is None and not slip):
        _print_answer_groups(service, step)
        return None
    if slip and (answer is not None or student):
        raise UserError("--slip stands for everyone who made it, so give no ANSWER or --student.")
    if slip:
        group = service.resolve_slip_group(step, slip)
    else:
        group = service.resolve_answer_group(step, answer or "", student)
    decision_id = service.accept_group(group, points, comment, rationale)
    if not (answer_group := service.sheet.all_groups.get(group)):
        print_lines("Nobody has given that answer so far.")
    results = map(service.sheet.get_result, answer_group.answers if answer_group else ())
    manually_marked = [
        result.student
        for result in results
        if any(q.key == group.question and q.is_manual for q in result.questions)
    ]
    if manually_marked:
        students = format_truncated_list(manually_marked)
        print_lines(f"A mark by hand for that question still stands for {students}.")
    return decision_id


def _accept_batch(
    service: DecisionService, step: str | None, digest: str, comment: str, rationale: str
) -> str:
    """Accept the pending batch if its digest is `digest`. Return "" if it is already accepted."""
    if step:
        service.resolve_step(step)
    if any(batch.digest == digest for batch in service.key_matches.list_accepted_batches()):
        return ""
    batch = service.key_matches.get_pending_batch(step)
    if not batch or batch.digest != digest:
        raise UserError(
            f"--batch {digest} is not the current list of answers, so nothing was accepted. "
            f"List them again: riskclust accept {service.name} {step or ''}".strip()
        )
    return service.accept_batch(batch, comment, rationale)


def _print_pending_batch(service: DecisionService, step: str | None) -> None:
    if not (batch := service.key_matches.get_pending_batch(step)):
        return
    print_lines("", "These cannot be read, but end with the key of the student's own paper:")
    for student, group in batch.matches:
        print_lines(f"  {student}  {group.name}  “{group.answers[student]}”")
    command = " ".join(filter(None, ["riskclust accept", service.name, step]))
    print_lines(f"To accept these, and no others: {command} --batch {batch.digest}")


def _print_answer_groups(service: DecisionService, step: str | None) -> None:
    if step:
        service.resolve_step(step)
    groups = [group for group in service.sheet.list_groups() if step in (None, group.name)]
    for group in groups:
        key, acceptance = group.key, service.key_matches.find_acceptance(group)
        answer = key.value or f"--slip {key.slip}"
        answer += f"  --student {key.paper}" if key.paper else ""
        score = acceptance and acceptance.scale_score(acceptance.score, group.points)
        score_text = f"{format_number(score or 0)} of {format_number(group.points)}"
        label = group.slip_name or group.outcome
        print_lines(f"{len(group.answers):>5}  {group.name}  {answer}  ({label}; {score_text})")
    if not groups:
        print_lines("No typed answer has lost marks.")
    _print_pending_batch(service, step)


@click.command("mark", cls=_DecisionCommand)
@click.argument("question")
@click.argument("points", type=float)
@student_option
@_comment_option
def set_mark(
    service: DecisionService,
    question: str,
    points: float,
    student: str,
    comment: str,
    rationale: str,
) -> str:
    """Set one student's mark for QUESTION."""
    decision_id = service.set_mark(student, question, points, rationale)
    attachment_id = ""
    if comment.strip():
        attachment_id = service.attach_comment(student, question, service.save_comment(comment))
    return decision_id or attachment_id


@click.command("settle", cls=_DecisionCommand)
@click.option("--student", metavar="ID", help=STUDENT_HELP)
@click.option("--reason", metavar="WORDS", help="Only reviews whose reason has these words.")
def settle_reviews(
    service: DecisionService, student: str | None, reason: str | None, rationale: str
) -> str | None:
    """Let marks that are under review stand. With no option, list the reviews by reason."""
    reviews = service.sheet.list_reviews()
    if not (student or reason):
        _print_reviews(reviews)
        return None
    student_id = student and service.resolve_student(student)
    search_text = " ".join((reason or "").casefold().split())
    student_reviews = [review for review in reviews if student_id in (None, "", review.student)]
    selected = [r for r in student_reviews if search_text in f"{r.reason}\n{r.title}".casefold()]
    if not any(review.pending for review in selected):
        titles = " ".join(dict.fromkeys(review.title for review in selected or student_reviews))
        advice = (
            f"`riskclust mark` gives a mark. {titles}" if selected else f"The reasons are: {titles}"
        )
        raise UserError(f"No review like that can be settled. {advice if titles else ''}".strip())
    return service.settle_reviews(selected, rationale)


def _print_reviews(reviews: list[Review]) -> None:
    reviews_by_code = defaultdict(list)
    for review in reviews:
        reviews_by_code[review.reason.code].append(review)
    for same_code in reviews_by_code.values():
        print_lines(
            same_code[0].title,
            *(f"  {review.student}: {review.reason}" for review in same_code[:MAX_LISTED_ITEMS]),
        )
        if len(same_code) > MAX_LISTED_ITEMS:
            print_lines(f"  and {len(same_code) - MAX_LISTED_ITEMS} more.")
    if not reviews:
        print_lines("Nothing is under review.")


@click.command("drop", cls=_DecisionCommand)
@click.argument("question")
def drop_question(service: DecisionService, question: str, rationale: str) -> str:
    """Leave QUESTION out of every score, and out of the maximum."""
    return service.drop_question(question, rationale)


@click.command("give", cls=_DecisionCommand)
@click.argument("question")
def set_full_marks(service: DecisionService, question: str, rationale: str) -> str:
    """Give full marks for QUESTION to everyone who handed in."""
    return service.set_full_marks(question, rationale)


@click.command("extend", cls=_DecisionCommand)
@student_option
@click.option("--until", required=True, metavar="TIME", help="2030-03-08, or '2030-03-08 17:00'.")
def extend_due_date(service: DecisionService, student: str, until: str, rationale: str) -> str:
    """Give one student a later due date."""
    return service.extend_due_date(student, until, rationale)


@click.command("excuse", cls=_DecisionCommand)
@student_option
def excuse_student(service: DecisionService, student: str, rationale: str) -> str:
    """Excuse one student from the assignment."""
    return service.excuse_student(student, rationale)


@click.command("undo", cls=_DecisionCommand)
@click.argument("decision")
def undo_decision(service: DecisionService, decision: str, rationale: str) -> str:
    """Take back the DECISION with this id. What it replaced holds again."""
    return service.undo_decision(decision, rationale)


@click.command("decisions")
@click.argument("name")
@click.option("--student", metavar="ID", help="Only those about this student.")
@click.option("--all", "include_inactive", is_flag=True, help="Also those replaced or undone.")
def list_decisions(name: str, student: str | None, include_inactive: bool) -> None:
    """List what has been decided about the marks, by whom, when and why."""
    service = open_decision_service(find_course_directory(), name)
    student_id, lines = student and service.resolve_student(student), []
    for decision_id, transaction in service.log.transactions.items():
        state = describe_state(service.sheet, decision_id)
        is_inactive = transaction[0].undoes or state in ("undone", "replaced")
        is_about_student = not student_id or any(d.student == student_id for d in transaction)
        if is_about_student and (include_inactive or not is_inactive):
            lines.append(format_log_line(service.sheet, decision_id))
    print_lines(*(lines or ["There are no such decisions."]), *service.notes)


COMMANDS: list[click.Command] = [
    accept_answer,
    set_mark,
    settle_reviews,
    drop_question,
    set_full_marks,
    extend_due_date,
    excuse_student,
    list_decisions,
    undo_decision,
]
