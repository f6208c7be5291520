"""Converts the English review reasons that releases up to 0.4.0 stored.

Those releases stored the whole message in records and receipts, and its first sentence in a
decision that settled it. The patterns are a frozen record of that wording: never reword them.
"""

import re
from functools import cache

from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason

_MAX_PARSED_LENGTH = 2000  # a student can forge a receipt

# In a pattern, {s} is a subject, {q} the questions, {p} a classmate, and {} a detail.
_FIRST_SENTENCES = {
    "not-submitted": "Nothing was handed in",
    "not-graded": "Not graded",
    "files-removed": "The submitted files are gone",
    "grader-error": "Not graded, through no fault of the student: {}",
    "earlier-work-unchecked": r"The assignment or riskclust has changed \(to {s}\), and the {}",
    "notebook-missing": r"No readable {s}\.ipynb was handed in, so it scores 0",
    "other-file-unreadable": r"Another file could not be used: {s}(?<=\.ipynb) {}",
    "answer-in-other-file": "A blank may be answered in another file",
    "files-over-limit": "The code was run without {s}, as the limit is {}",
    "duplicate-cells": r"There are \d+ different copies of the answer cell {q}",
    "duplicate-files": r"There are \d+ copies of {s}, and {s} was used",
    "picture-omitted": "A picture in {q} is only in the file handed in",
    "cells-missing": "These answer cells were missing: {q}",
    "cell-labels-lost": "The cells' labels were lost, so the answers to {q} were found by {}",
    "unreadable-answer": r"In {q} \(step {s}\), an answer could not be read: {}",
    "uncounted-answer": "In {q}, this looks like an answer, but was not counted: {}",
    "overwritten-answer": "In {q}, an added cell changed {s}, and that was marked",
    "later-answer": "In {q}, an added cell changed {s}, and that was not marked",
    "follow-through-withheld": "In {q}, follow-through marks were withheld, because {}",
    "library-call": "The answer to {q} calls {s}, which may do its work",
    "not-confined": "The answer to {q} is computed, and code cannot be confined here {}",
    "cells-skipped": r"So many added cells hung or crashed that \d+ were not run",
    "environment-differs": "The marks lost in {q} may be due to a difference between {}",
    "saved-check-differs": "In {q}, the saved check disagrees with the new run",
    "invalid-test-score": r"The test {q} gave \S+ as the score",
    "broken-test": "The test {q} fails with the instructor's solution too",
    "broken-setup": "The instructor's cell (?:that begins|{s}) {}",
    "test-name-replaced": "The answer may have interfered with the test {q}",
    "always-equal-object": "A test compared an object that matches several different values",
    "introspection": "The code uses Python's internals in a way that {}",
    "no-paper": "Had no paper when the assignment was released, so {}",
    "exercise-changed": "The wording of {q} has changed since it was released",
    "opens-example": "The id typed in the notebook opens the example paper",
    "opens-other-paper": "The id typed in the notebook opens the paper of {p}",
    "matches-example": "The answers to {q} match the example paper",
    "matches-other-paper": "The answers to {q} match the paper of {p}",
    "flagged": "Flagged in the formgrader",
    "changed-since-marked": "The answer to {q} has changed since it was marked by hand",
    "mark-over-maximum": "The mark by hand for {q}, with any extra credit, passes its maximum",
    "disputed-mark": "The decisions {s} {} disagree about the mark for {q}",
    "disputed-extension": "The decisions {s} {} disagree about the extension",
    "disputed-comment": "The decisions {s} {} disagree about a comment",
    "disputed-comment-text": "The decisions {s} {} disagree about a comment's text",
    "disputed-question": "The decisions {s} {} disagree about {q}",
    "several-senders": "Work from {s} senders fits this student",
    "damaged-receipt": r"\.download\.json in the submitted folder is damaged",
    "canvas-ambiguous-user": "Canvas user {s} is {s} by name and {s} by id",
    "canvas-unknown-user": r"Canvas user {s} \(.*\) matches no one student on the roster, {}",
    "canvas-other-group": "Canvas filed this under {}, which is not their group in the list",
    "moodle-blind-marking": "Moodle's blind marking hides who participant {s} is",
    "moodle-unknown-participant": r"Moodle's folder for {s} \((?=\d+\) m){s}\) matches no one {}",
    "moodle-default-group": "This is the work of Moodle's default group, {}",
    "unreadable-timestamp": r"timestamp\.txt holds no readable time, so lateness is unknown",
    "canvas-late": "Canvas says that it is late, but not by how much, {}",
    "moodle-draft": "Moodle has this as a draft, which the student has not submitted",
    "moodle-old-worksheet": "Moodle's worksheet is older than this work",
    "moodle-old-work": "Moodle's worksheet has another time for this work, so it has changed",
    "moodle-no-status": "Moodle's worksheet gives no status for this work",
    "moodle-unknown-status": "Moodle's status, {s}, is not known to mean that {}",
    "moodle-unreadable-extension": "Moodle's status, {s}, may hold an extension that {}",
    "moodle-not-late": "Moodle does not call this late: it has an override, or another due date",
    "moodle-no-time": "The time of submission is unknown, so nothing was taken off for lateness",
    "moodle-lateness-conflict": "Moodle's count of lateness does not fit the due date, {}",
    # These start with a value, so they are tried last.
    "later-file-empty": "{s} was graded, as the later {s} seems to hold no answers",
    "file-order-uncertain": "{s} was graded, as it seems later than {s}",
    "named-assignment": "{s} may be the notebook of the assignment {s}",
    "unknown-assignment": "{s} may be the notebook of another assignment",
    "other-release": "{s} is from another release, which may have had other numbers",
    "not-on-roster": "{s} is not on the roster",
    "canvas-ambiguous-file": "{} could be from Canvas user {s} or {s}",
    "moodle-other-participant": "{s} is not Moodle's participant {s} in the worksheet",
}


def convert_version_1_text(text: str) -> ReviewReason:
    """Return the reason for a stored message or first sentence, which it keeps for display."""
    for code, pattern, kinds in _compile_patterns():
        if match := pattern.match(text[:_MAX_PARSED_LENGTH]):
            values: dict[str, list[str]] = {"s": [], "q": [], "p": []}
            for kind, value in zip(kinds, match.groups(), strict=True):
                if value:
                    values[kind] += value.split(", ") if kind == "q" else [value]
            subjects, questions, students = map(tuple, values.values())
            return ReviewReason(code, subjects, questions, students, {"text": text})
    first_sentence = re.sub(r"`[^`]*`", "…", text).partition(". ")[0].rstrip(".") + "."
    return ReviewReason(ReasonCode.UNCONVERTED, (first_sentence,), details={"text": text})


def matches_unconverted(reason: ReviewReason, sentence: str) -> bool:
    """Return whether `sentence`, settled for the same work and not convertible, means `reason`.

    The message for unreadable files had no fixed form. Any other first sentence was cut short by
    a value that contains a period and a space, such as the file name "1. Homework.ipynb".
    """
    values = [*reason.subjects, *reason.details.values()]
    prefixes = tuple(value[: value.index(". ") + 1] for value in values if ". " in value)
    return reason.code is ReasonCode.UNREADABLE_FILES or sentence.endswith(prefixes)


@cache
def _compile_patterns() -> list[tuple[ReasonCode, re.Pattern[str], list[str]]]:
    patterns = []
    for code, template in _FIRST_SENTENCES.items():
        expression = re.sub(r"\{[sqp]\}", "(.+?)", template.replace("{}", ".+?"))
        pattern = re.compile(rf"{expression}\.(?: |$)", re.DOTALL)
        patterns.append((ReasonCode(code), pattern, re.findall(r"\{([sqp])\}", template)))
    return patterns
