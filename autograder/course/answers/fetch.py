"""Fetches the answers to one riskclust exercise from any cell under its heading.

The values at the check cell count, because the student saw them. A value from another cell replaces
only one that is blank or unparsable, which is decided without the key.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import Any

from autograder.course.answers.requests import KernelRequest
from autograder.course.answers.static_analysis import VariableTracker
from autograder.course.assignments.answer_code import format_statement
from autograder.course.assignments.parts import Part
from autograder.course.sandbox.libraries import LIBRARIES_KEY, SOLVER_LIBRARIES
from autograder.course.sandbox.session import KernelReply
from autograder.marking.function_step import FunctionStep
from autograder.parser.answer_cell import CellStatement, can_parse, is_unassigned_text
from autograder.parser.fields import Field
from autograder.parser.json_values import is_blank

_format_solution = lru_cache(format_statement)


@dataclass
class AnswerFetcher:
    """Builds the requests that fetch one exercise's answers, and selects among the replies."""

    part: Part
    functions: list[FunctionStep]
    variables: VariableTracker
    code: list[CellStatement] = field(default_factory=list)  # the answer cell's non-literal lines
    _after_answer: KernelRequest | None = None
    _after_added: list[KernelRequest] = field(default_factory=list)
    _at_check: KernelRequest | None = None
    _calls: dict[str, KernelRequest] = field(default_factory=dict)
    _late_calls: dict[str, KernelRequest] = field(default_factory=dict)
    _retries: dict[str, KernelRequest] = field(default_factory=dict)

    def request_at_heading(self) -> list[KernelRequest]:
        """Clear the answer variables, as an earlier exercise may have used the same names."""
        self.variables.clear_names(self._names)
        return [KernelRequest({"do": "retire_variables", "names": self._names})]

    def request_after_answer(self) -> list[KernelRequest]:
        self._after_answer = build_read_request(self._names, self.variables)
        return [self._after_answer]

    def request_after_added_cell(self) -> list[KernelRequest]:
        self._after_added.append(build_read_request(self._names, self.variables))
        return self._after_added[-1:]

    def request_at_check(self) -> list[KernelRequest]:
        self._at_check = build_read_request(self._names, self.variables)
        self._calls = {
            function.field.name: _build_call_request(function) for function in self.functions
        }
        return [self._at_check, *self._calls.values()]

    def request_at_end(self) -> list[KernelRequest]:
        """Repeat each call that hit an undefined name, which a later cell may have defined."""
        for function in self.functions:
            name = function.field.name
            self._late_calls[name] = late = _build_call_request(function)
            late.is_needed = partial(_has_undefined_name, self._calls[name], name)
        return list(self._late_calls.values())

    def request_retry(self, function: FunctionStep) -> KernelRequest:
        self._retries[function.field.name] = request = _build_call_request(function)
        return request

    def is_passing(self, function: FunctionStep) -> bool:
        return function.is_passing(self._get_call_results(function.field.name))

    def is_written(self, function: FunctionStep) -> bool:
        name = function.field.name
        return self._calls[name].reply.failed or self._get_call_results(name) is not None

    @property
    def replies(self) -> list[KernelReply]:
        """The replies at the check and the end. Retries are omitted: they may quote a solution."""
        requests = (self._at_check, *self._calls.values(), *self._late_calls.values())
        return [request.reply for request in requests if request]

    def get_answers(self) -> dict[str, Any]:
        return {field.name: self._select_answer(field) for field in self.part.fields}

    def get_literal_answers(self) -> dict[str, Any]:
        """Return the answers that no code can have changed."""
        return {
            f.name: self._select_answer(f) for f in self.part.fields if self._is_literal(f.name)
        }

    def needs_running(self) -> bool:
        """Return whether an answer is computed, or is blank beside code that may compute it."""
        literals = self.get_literal_answers()
        if len(literals) < len(self.part.fields):
            return True
        has_code = any(not is_unassigned_text(statement) for statement in self.code)
        return has_code and any(map(is_blank, literals.values()))

    def iter_disallowed_libraries(self) -> Iterator[str]:
        """Yield the solver libraries that a function called, unless its exercise allows them."""
        for function in self.functions:
            allowed = [
                *function.allows,
                *re.findall(r"\w+", _format_solution(function.field, function.value)),
            ]
            for calls in (self._calls, self._late_calls, self._retries):
                called = get_reply_value(calls.get(function.field.name), LIBRARIES_KEY)
                yield from (
                    n for n in sorted(SOLVER_LIBRARIES) if n in str(called) and n not in allowed
                )

    def get_overwritten_values(self) -> dict[str, Any]:
        """Return the answer cell's values that an added cell overwrote."""
        return self._get_unmarked_values(self._after_answer)

    def get_later_values(self) -> dict[str, Any]:
        """Return the values after the last added cell that differ from the marked ones."""
        return self._get_unmarked_values(self._after_added[-1] if self._after_added else None)

    def _is_literal(self, name: str) -> bool:
        reads = [request for request in (self._at_check, self._after_answer) if request]
        if all(is_blank(request.literals.get(name)) for request in reads):
            reads += self._after_added
        return all(name in request.literals for request in reads)

    def _get_unmarked_values(self, request: KernelRequest | None) -> dict[str, Any]:
        candidates = {name: get_reply_value(request, name) for name in self._names}
        answers = self.get_answers()
        return {name: v for name, v in candidates.items() if not is_blank(v) and v != answers[name]}

    def _select_answer(self, field: Field) -> Any:
        name = field.name
        if name in self._calls:
            first = self._get_call_results(name)
            retried = get_reply_value(self._retries.get(name), name)
            if retried and isinstance(first, dict | None):
                return (first or {}) | {"retried": retried}
            return first
        candidates = [
            get_reply_value(request, name) for request in (self._at_check, self._after_answer)
        ]
        if candidates[0] != candidates[1]:
            candidates.sort(key=lambda answer: not can_parse(field, answer))
        candidates += [get_reply_value(request, name) for request in reversed(self._after_added)]
        return _find_first_nonblank(candidates)

    def _get_call_results(self, name: str) -> Any:
        requests = (self._late_calls.get(name), self._calls.get(name))
        return _find_first_nonblank(get_reply_value(request, name) for request in requests)

    @property
    def _names(self) -> list[str]:
        return [field.name for field in self.part.fields if field.kind != "function"]


def iter_retry_requests(fetchers: Iterable[AnswerFetcher]) -> Iterator[KernelRequest]:
    """Yield requests that retry each wrong function, with earlier wrong ones replaced by solutions.

    They run last, after every answer has been read. The student sees only whether a retry passed.
    """
    functions = [(fetcher, function) for fetcher in fetchers for function in fetcher.functions]

    @cache
    def is_wrong(index: int) -> bool:
        fetcher, function = functions[index]
        return not fetcher.is_passing(function)

    def needs_retry(index: int) -> bool:
        fetcher, function = functions[index]
        return fetcher.is_written(function) and any(map(is_wrong, range(index))) and is_wrong(index)

    def is_replaced(index: int) -> bool:
        return any(map(needs_retry, range(index + 1, len(functions)))) and is_wrong(index)

    for index, (_, earlier) in enumerate(functions[:-1]):
        source = _format_solution(earlier.field, earlier.value)
        yield KernelRequest(
            {"do": "run_cell", "source": source}, is_needed=partial(is_replaced, index)
        )
        fetcher, function = functions[index + 1]
        retry = fetcher.request_retry(function)
        retry.is_needed = partial(needs_retry, index + 1)
        yield retry


def build_read_request(names: list[str], variables: VariableTracker) -> KernelRequest:
    return KernelRequest(
        {"do": "read_variables", "names": names}, literals=variables.get_known_values(names)
    )


def get_reply_value(request: KernelRequest | None, name: str) -> Any:
    """Return the value of `name` from the request's literals or its reply, or None."""
    if request and name in request.literals:
        return request.literals[name]
    values = request.reply.value if request else None
    return values.get(name) if isinstance(values, dict) else None


def _build_call_request(function: FunctionStep) -> KernelRequest:
    return KernelRequest(
        {"do": "call_function", "name": function.field.name, "cases": function.cases}
    )


def _has_undefined_name(call: KernelRequest, name: str) -> bool:
    results = get_reply_value(call, name)
    return not call.reply.failed and (results is None or "NameError" in str(results))


def _find_first_nonblank(answers: Iterable[Any]) -> Any:
    return next((answer for answer in answers if not is_blank(answer)), None)
