"""Every review reason: its stored code, and its message.

A code is stored in decisions, so it never changes. A message can be reworded freely. In a message,
{questions} and {students} are those fields of the `ReviewReason`, {0} and {1} are its `subjects`,
and any other name is one of its `details`.
"""

from enum import StrEnum
from typing import Self

_DISPUTE = " The last counts until you undo one, or decide again."
_FILL_EXPORT = " Grade the download again, with an export that lists them after --fill."
_FILL_WORKSHEET = (
    " Grade the download again, with this assignment's grading worksheet after --fill."
)
_NO_PENALTY = (
    " Nothing was taken off for lateness. To count it, use `riskclust extend`, or set the due date "
    "in Moodle and grade with a new worksheet."
)


class ReasonCode(StrEnum):
    """Each member is declared as its stored value and its message template."""

    template: str

    def __new__(cls, value: str, template: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.template = value, template
        return member

    # The current files have no marks.
    NOT_SUBMITTED = "not-submitted", "Nothing was handed in."
    NOT_GRADED = "not-graded", "Not graded."
    FILES_REMOVED = "files-removed", "The submitted files are gone."
    GRADER_ERROR = "grader-error", "Not graded, through no fault of the student: {error}."
    UNREADABLE_FILES = "unreadable-files", "The submitted files cannot be read."
    EARLIER_WORK_UNCHECKED = (
        "earlier-work-unchecked",
        "The assignment or riskclust has changed (to {0}), and the earlier work could not be "
        "marked again for certain. Check the marks for {questions}.",
    )

    # Which file or cell counts is uncertain.
    NOTEBOOK_MISSING = "notebook-missing", "No readable {0}.ipynb was handed in, so it scores 0."
    OTHER_FILE_UNREADABLE = "other-file-unreadable", "Another file could not be used: {0} {errors}"
    LATER_FILE_EMPTY = (
        "later-file-empty",
        "{0} was graded, as the later {1} seems to hold no answers.",
    )
    FILE_ORDER_UNCERTAIN = "file-order-uncertain", "{0} was graded, as it seems later than {1}."
    NAMED_ASSIGNMENT = "named-assignment", "{0} may be the notebook of the assignment {1}."
    UNKNOWN_ASSIGNMENT = "unknown-assignment", "{0} may be the notebook of another assignment."
    OTHER_RELEASE = (
        "other-release",
        "{0} is from another release, which may have had other numbers.",
    )
    ANSWER_IN_OTHER_FILE = (
        "answer-in-other-file",
        "A blank may be answered in another file. See {files}.",
    )
    FILES_OVER_LIMIT = (
        "files-over-limit",
        "The code was run without {0}, as the limit is {max_files} files and {max_megabytes} MB.",
    )
    DUPLICATE_FILES = "duplicate-files", "There are {count} copies of {0}, and {1} was used."
    PICTURE_OMITTED = "picture-omitted", "A picture in {questions} is only in the file handed in."
    CELLS_MISSING = "cells-missing", "These answer cells were missing: {questions}."
    CELL_LABELS_LOST = (
        "cell-labels-lost",
        "The cells' labels were lost, so the answers to {questions} were found by their place and "
        "content.",
    )
    DUPLICATE_CELLS = (
        "duplicate-cells",
        "There are {count} different copies of the answer cell {questions}. All were kept, in "
        "their order.",
    )

    # An answer may deserve other marks.
    UNREADABLE_ANSWER = (
        "unreadable-answer",
        "In {questions} (step {0}), an answer could not be read: {answer}. It earns nothing unless "
        "you accept it.",
    )
    UNCOUNTED_ANSWER = (
        "uncounted-answer",
        "In {questions}, this looks like an answer, but was not counted: {line}.",
    )
    OVERWRITTEN_ANSWER = (
        "overwritten-answer",
        "In {questions}, an added cell changed {0}, and that was marked. The answer cell alone "
        "would earn more.",
    )
    LATER_ANSWER = (
        "later-answer",
        "In {questions}, an added cell changed {0}, and that was not marked. It would earn more.",
    )
    FOLLOW_THROUGH_WITHHELD = (
        "follow-through-withheld",
        "In {questions}, follow-through marks were withheld, because the wrong answer before them "
        "may be invented or copied. Settling leaves them out. If the work is the student's own, "
        "give the question {points}.",
    )
    LIBRARY_CALL = "library-call", "The answer to {questions} calls {0}, which may do its work."

    # Running the code.
    NOT_CONFINED = (
        "not-confined",
        "The answer to {questions} is computed, and code cannot be confined here ({cause}). "
        "{saved_check}",
    )
    CELLS_SKIPPED = (
        "cells-skipped",
        "So many added cells hung or crashed that {count} were not run.",
    )
    ENVIRONMENT_DIFFERS = (
        "environment-differs",
        "The marks lost in {questions} may be due to a difference between the student's "
        "environment and the grader's. {cause}",
    )
    SAVED_CHECK_DIFFERS = (
        "saved-check-differs",
        "In {questions}, the saved check disagrees with the new run. {difference}",
    )
    INVALID_TEST_SCORE = "invalid-test-score", "The test {questions} gave {score} as the score."
    BROKEN_TEST = (
        "broken-test",
        "The test {questions} fails with the instructor's solution too. {cause}",
    )
    BROKEN_SETUP = "broken-setup", "The instructor's cell {label} {problem}. {advice}"
    TEST_NAME_REPLACED = (
        "test-name-replaced",
        "The answer may have interfered with the test {questions}. {name}, which the test uses, "
        "was replaced by other code.",
    )
    ALWAYS_EQUAL_OBJECT = (
        "always-equal-object",
        "A test compared an object that matches several different values. Its class is {name}.",
    )
    INTROSPECTION = (
        "introspection",
        "The code uses Python's internals in a way that can read or change a running test. "
        "See {name}.",
    )

    # The student's paper.
    NO_PAPER = (
        "no-paper",
        "Had no paper when the assignment was released, so the answers are to other numbers. Add "
        "them to the roster, run `riskclust release {assignment}` and send them the new notebook.",
    )
    EXERCISE_CHANGED = (
        "exercise-changed",
        "The wording of {questions} has changed since it was released. If it still asks what it "
        "asked then, run `riskclust release {assignment}`.",
    )
    OPENS_EXAMPLE = "opens-example", "The id typed in the notebook opens the example paper."
    OPENS_OTHER_PAPER = (
        "opens-other-paper",
        "The id typed in the notebook opens the paper of {students}.",
    )
    MATCHES_EXAMPLE = (
        "matches-example",
        "The answers to {questions} match the example paper. They were marked against this "
        "student's own.",
    )
    MATCHES_OTHER_PAPER = (
        "matches-other-paper",
        "The answers to {questions} match the paper of {students}. They were marked against this "
        "student's own.",
    )

    # Markers' decisions.
    UNMARKED = "unmarked", "To mark by hand: {questions}."
    FLAGGED = "flagged", "Flagged in the formgrader."
    CHANGED_SINCE_MARKED = (
        "changed-since-marked",
        "The answer to {questions} has changed since it was marked by hand. That mark counts until "
        "you confirm or change it.",
    )
    MARK_OVER_MAXIMUM = (
        "mark-over-maximum",
        "The mark by hand for {questions}, with any extra credit, passes its maximum. It counts as "
        "the maximum.",
    )
    DISPUTED_MARK = (
        "disputed-mark",
        "The decisions {decisions} disagree about the mark for {questions}." + _DISPUTE,
    )
    DISPUTED_EXTENSION = (
        "disputed-extension",
        "The decisions {decisions} disagree about the extension." + _DISPUTE,
    )
    DISPUTED_COMMENT = (
        "disputed-comment",
        "The decisions {decisions} disagree about a comment." + _DISPUTE,
    )
    DISPUTED_COMMENT_TEXT = (
        "disputed-comment-text",
        "The decisions {decisions} disagree about a comment's text." + _DISPUTE,
    )
    DISPUTED_QUESTION = (
        "disputed-question",
        "The decisions {decisions} disagree about {questions}." + _DISPUTE,
    )

    # Whose work it is. These are in `OWNER_CODES`.
    NOT_ON_ROSTER = "not-on-roster", "{0} is not on the roster."
    SEVERAL_SENDERS = "several-senders", "Work from {0} senders fits this student." + _FILL_EXPORT
    DAMAGED_RECEIPT = (
        "damaged-receipt",
        ".download.json in the submitted folder is damaged. Grade the download again.",
    )
    CANVAS_AMBIGUOUS_FILE = "canvas-ambiguous-file", "{file} could be from Canvas user {0} or {1}."
    CANVAS_AMBIGUOUS_USER = (
        "canvas-ambiguous-user",
        "Canvas user {0} is {1} by name and {2} by id." + _FILL_EXPORT,
    )
    CANVAS_UNKNOWN_USER = (
        "canvas-unknown-user",
        "Canvas user {0} ({name}) matches no one student on the roster, and may stand for a group."
        + _FILL_EXPORT,
    )
    CANVAS_OTHER_GROUP = (
        "canvas-other-group",
        "Canvas filed this under {group}, which is not their group in the list. Grade the download "
        "again, with a new list after --groups.",
    )
    MOODLE_OTHER_PARTICIPANT = (
        "moodle-other-participant",
        "{0} is not Moodle's participant {1} in the worksheet." + _FILL_WORKSHEET,
    )
    MOODLE_BLIND_MARKING = (
        "moodle-blind-marking",
        "Moodle's blind marking hides who participant {0} is." + _FILL_WORKSHEET,
    )
    MOODLE_UNKNOWN_PARTICIPANT = (
        "moodle-unknown-participant",
        "Moodle's folder for {0} ({1}) matches no one student on the roster, and may be a group's."
        + _FILL_WORKSHEET,
    )
    MOODLE_DEFAULT_GROUP = (
        "moodle-default-group",
        "This is the work of Moodle's default group, which all who have no group share.",
    )

    # Whether and when it was submitted.
    UNREADABLE_TIMESTAMP = (
        "unreadable-timestamp",
        "timestamp.txt holds no readable time, so lateness is unknown.",
    )
    CANVAS_LATE = (
        "canvas-late",
        "Canvas says that it is late, but not by how much, so nothing was taken off. Write the "
        "time in timestamp.txt in the student's submitted folder.",
    )
    MOODLE_DRAFT = (
        "moodle-draft",
        "Moodle has this as a draft, which the student has not submitted.",
    )
    MOODLE_OLD_WORKSHEET = (
        "moodle-old-worksheet",
        "Moodle's worksheet is older than this work. Grade again with a new one.",
    )
    MOODLE_OLD_WORK = (
        "moodle-old-work",
        "Moodle's worksheet has another time for this work, so it has changed. Download again.",
    )
    MOODLE_NO_STATUS = (
        "moodle-no-status",
        "Moodle's worksheet gives no status for this work. Grade again with an unedited one.",
    )
    MOODLE_UNKNOWN_STATUS = (
        "moodle-unknown-status",
        "Moodle's status, {0}, is not known to mean that this work was submitted. If it does, "
        "switch Moodle to English, and grade again with a new worksheet.",
    )
    MOODLE_UNREADABLE_EXTENSION = (
        "moodle-unreadable-extension",
        "Moodle's status, {0}, may hold an extension that could not be read." + _NO_PENALTY,
    )
    MOODLE_NOT_LATE = (
        "moodle-not-late",
        "Moodle does not call this late: it has an override, or another due date." + _NO_PENALTY,
    )
    MOODLE_NO_TIME = (
        "moodle-no-time",
        "The time of submission is unknown, so nothing was taken off for lateness. Grade the "
        "download again, with Moodle's worksheet in English after --fill.",
    )
    MOODLE_LATENESS_CONFLICT = (
        "moodle-lateness-conflict",
        "Moodle's count of lateness does not fit the due date, so nothing was taken off. Set `due` "
        "to Moodle's due date, with the UTC offset of the times that Moodle shows you, and grade "
        "the download again with the worksheet after --fill.",
    )

    UNCONVERTED = "unconverted", "{0}"  # a stored sentence that `version_1` could not parse


OWNER_CODES = frozenset(
    {
        ReasonCode.NOT_ON_ROSTER,
        ReasonCode.SEVERAL_SENDERS,
        ReasonCode.DAMAGED_RECEIPT,
        ReasonCode.CANVAS_AMBIGUOUS_FILE,
        ReasonCode.CANVAS_AMBIGUOUS_USER,
        ReasonCode.CANVAS_UNKNOWN_USER,
        ReasonCode.CANVAS_OTHER_GROUP,
        ReasonCode.MOODLE_OTHER_PARTICIPANT,
        ReasonCode.MOODLE_BLIND_MARKING,
        ReasonCode.MOODLE_UNKNOWN_PARTICIPANT,
        ReasonCode.MOODLE_DEFAULT_GROUP,
    }
)
"""The reasons whose subjects can name anyone, so that the marking screen hides them whole."""
