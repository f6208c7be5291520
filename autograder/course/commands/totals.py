"""`riskclust totals`: sums the term's current marks, without grading any submission."""

import subprocess
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from autograder.course import roster, workspace
from autograder.course.decision_log import DecisionLog
from autograder.course.paths import AssignmentPaths
from autograder.course.pipeline.autograde import needs_grading
from autograder.course.pipeline.gradebook_edits import import_gradebook_edits
from autograder.course.pipeline.lms_files import has_unlisted_group_members
from autograder.course.pipeline.results import compute_results
from autograder.course.pipeline.session import GradingSession, open_grading_session
from autograder.course.reports import output_files, revision
from autograder.course.reports.totals import (
    AssignmentColumn,
    AssignmentMark,
    StudentTotal,
    SubmissionStanding,
    TotalRules,
    compute_total,
    encode_totals_table,
)
from autograder.course.scoring.decisions import DecisionKind
from autograder.course.scoring.results import Result, Status
from autograder.course.scoring.submission_state import SubmissionState
from autograder.formatting import format_truncated_list
from riskclust.errors import UserError, format_suggestion


@dataclass
class TermTotals:
    """The totals, the marks that they sum, and the class's scores by topic."""

    columns: list[AssignmentColumn] = field(default_factory=list)
    totals: list[StudentTotal] = field(default_factory=list)
    earned: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # by topic
    possible: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    notes: list[str] = field(default_factory=list)
    path: Path = Path()

    def rank_topics(self) -> list[tuple[float, str]]:
        """Return the fraction of marks earned and the name of each topic, lowest first."""
        return sorted(
            (self.earned[topic] / max_score, topic) for topic, max_score in self.possible.items()
        )


def write_totals(root: Path, selected_names: Sequence[str], rules: TotalRules) -> TermTotals:
    """Write grades/totals.csv for `selected_names`, or for all assignments that have any work."""
    course, term = workspace.load_course_directory(root), TermTotals()
    with workspace.open_locked_gradebook(course) as gradebook:
        names = {
            student.id: student.name for student in roster.read_roster(gradebook, Path(course.root))
        }
        due_dates = {row.name: row.duedate for row in gradebook.select_rows("assignment")}
    # Another marker's decisions may be about an assignment that was never graded in this copy.
    decided_names = (directory.name for directory in Path(course.root).glob("decisions/*/"))
    ordered_names = sorted(
        {*due_dates, *decided_names}, key=lambda name: (due_dates.get(name) or datetime.max, name)
    )
    paths_by_name = {name: AssignmentPaths(course, name) for name in ordered_names}
    included = _select_assignments(paths_by_name, selected_names, rules, term.notes)

    for paths in included:
        names |= {
            s: "" for s in paths.list_submitters() - names.keys() if not roster.is_placeholder_id(s)
        }
    students = sorted(names.keys() - set(course.student_id_exclude.split(",")))
    assignments = [*paths_by_name.values(), *revision.list_assignments(course)]
    revisions = {paths.name: revision.read_current_revision(paths) for paths in assignments}
    for paths in included:
        try:
            with open_grading_session(paths) as session:
                import_gradebook_edits(session)
                session.freeze_inputs()
                term.columns.append(_build_column(session, students, term))
                revisions[paths.name] = session.exercise_files, session.compute_revision()
            term.notes += session.summary.notes
        except UserError as error:
            term.notes.append(f"The marks of {paths.name} cannot be used. {error}")
            marks = dict.fromkeys(students, AssignmentMark(SubmissionStanding.UNGRADED))
            term.columns.append(AssignmentColumn(paths.name, 0, marks))
    term.totals = [compute_total(student, term.columns, rules) for student in students]

    content = encode_totals_table(term.totals, term.columns, names)
    term.path, notes = output_files.save_totals(
        included[0], content, _format_command(selected_names, rules)
    )
    term.notes += notes
    for name, (exercise_files, digests) in revisions.items():
        revision.record_totals(AssignmentPaths(course, name), exercise_files, digests)
    return term


def _format_command(selected_names: Sequence[str], rules: TotalRules) -> str:
    """Return the command line that reproduces these totals."""
    arguments = ["riskclust", "totals", *selected_names]
    for name, weight in rules.weights.items():
        arguments += ["--weight", f"{name}={weight:.10g}"]
    if rules.drop_lowest:
        arguments += ["--drop-lowest", str(rules.drop_lowest)]
    for name in rules.never_drop:
        arguments += ["--keep", name]
    return subprocess.list2cmdline(arguments)  # its double quotation marks suit every shell


def _select_assignments(
    paths_by_name: dict[str, AssignmentPaths],
    selected_names: Sequence[str],
    rules: TotalRules,
    notes: list[str],
) -> list[AssignmentPaths]:
    """Validate the names, and return the assignments to sum. Append any omissions to `notes`."""
    for name in (*selected_names, *rules.weights, *rules.never_drop):
        if name not in paths_by_name:
            suggestion = format_suggestion(name, paths_by_name)
            raise UserError(
                f"There is no released assignment {name!r}.{suggestion} "
                f"There are: {', '.join(paths_by_name) or 'none'}."
            )
    names_with_work = [name for name, paths in paths_by_name.items() if _has_work(paths)]
    names = list(dict.fromkeys(selected_names or names_with_work))
    if not names:
        raise UserError("No work has been handed in yet, so there is nothing to add up.")
    if rules.weights and (unweighted := [name for name in names if name not in rules.weights]):
        raise UserError(
            f"Give {', '.join(unweighted)} a --weight too. A weight of 0 leaves one out."
        )
    names_without_work = [name for name in paths_by_name if name not in names_with_work]
    if names_without_work and not selected_names:
        notes.append(f"Left out, as nothing has been handed in: {', '.join(names_without_work)}.")
    return [paths_by_name[name] for name in names]


def _has_work(paths: AssignmentPaths) -> bool:
    """Return whether the assignment has a submission, a record or a decision about marks."""
    if paths.list_submitters() or paths.get_record_path("id").parent.is_dir():
        return True
    try:
        transactions = DecisionLog(paths.decisions).transactions.values()
    except UserError:  # it is reported with the assignment's marks
        return True
    return any(
        transaction[0].kind not in (DecisionKind.EXTEND, DecisionKind.EXCUSE, DecisionKind.UNDO)
        for transaction in transactions
    )


def _build_column(
    session: GradingSession, students: Sequence[str], term: TermTotals
) -> AssignmentColumn:
    """Return the assignment's marks, and add its topic scores and notes to `term`."""
    name, now, topics = session.paths.name, datetime.now(UTC), _map_topics(session)
    placeholder_ids = sorted(
        filter(roster.is_placeholder_id, session.paths.list_submitters() - {*students})
    )
    results = (scored.result for scored in compute_results(session, placeholder_ids))
    unowned = [result.student for result in results if result.status is not Status.EXCUSED]
    column = AssignmentColumn(name, session.calculator.max_score, {})
    absent_standing = SubmissionStanding.UNMATCHED if unowned else SubmissionStanding.MISSING
    in_groups = has_unlisted_group_members(session.paths)
    group_caveat = f"{name} may be filed under another member of their group." if in_groups else ""
    for scored in compute_results(session, students):
        result = scored.result
        due = result.extension or session.due
        if result.status is Status.MISSING:
            due_caveat = f"{name} is not due yet." if due and due > now else ""
            mark = AssignmentMark(absent_standing, caveat=due_caveat or group_caveat)
        elif result.status is not Status.EXCUSED and _is_stale(session, scored.submission):
            mark = AssignmentMark(SubmissionStanding.UNGRADED)
        else:
            score = result.score if result.status is Status.GRADED else None
            mark = AssignmentMark(SubmissionStanding(result.status), score or 0.0)
            _add_topic_scores(result, topics, term)
        column.marks[result.student] = mark

    counts = Counter(mark.standing for mark in column.marks.values())
    if count := counts[SubmissionStanding.UNGRADED]:
        term.notes.append(f"{count} ungraded, or changed since. Run: riskclust grade {name}")
    if count := counts[SubmissionStanding.REVIEW] + counts[SubmissionStanding.UNREADABLE]:
        term.notes.append(f"{count} under review or unreadable. Run: riskclust review {name}")
    if unowned:
        term.notes.append(
            f"In {name}, the work of {format_truncated_list(unowned)} is nobody's yet. Grade the "
            "download with an export that names them or, if they are not in the class, excuse them."
        )
    return column


def _is_stale(session: GradingSession, submission: SubmissionState) -> bool:
    """Return whether the recorded marks are outdated.

    Marks from nbgrader itself have no fingerprint, and are valid while the answers are unchanged.
    """
    record, student = submission.record, submission.student
    if not needs_grading(session, student):
        return False
    if record.fingerprint or record.has_grader_error or not record.answers:
        return True
    directory = session.paths.get_submitted_directory(student)
    return session.grader.read_answer_digests(directory) != record.answers


def _map_topics(session: GradingSession) -> dict[str, str]:
    """Return each question's topic by key, except for dropped and given questions.

    An ordinary assignment is its own topic.
    """
    release, calculator = session.grader.release, session.calculator
    topics = {}
    for cell in calculator.cells:
        is_overridden = session.log.find_latest(DecisionKind.DROP, "", cell.key)
        if is_overridden or not calculator.get_points(cell):
            continue
        if release and cell.part:
            topics[cell.key] = release.exercises[cell.part.id].topic.heading
        else:
            topics[cell.key] = f"The assignment {session.paths.name}"
    return topics


def _add_topic_scores(result: Result, topics: dict[str, str], term: TermTotals) -> None:
    for question in result.questions:
        if question.key in topics and question.score is not None:
            term.earned[topics[question.key]] += question.score
            term.possible[topics[question.key]] += question.max_score
