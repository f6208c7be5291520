"""Alternative tokenizations of numeric text with ambiguous commas, spaces and brackets."""

import re
from collections.abc import Iterator
from functools import partial

from autograder.parser.json_values import AnswerParseError, format_code_span
from autograder.parser.tokens import Token, split_words, tokenize
from autograder.parser.units import SIZES

_PRECISION = (
    r"(?:(?:rounded |correct )?to )?(?:\d|one|two|three|four) ?"
    r"(?:d\.? ?p|decimal places?|decimals?|places?|s\.?f|sig(?:\.|nificant)? fig(?:ure)?s?)\b\.?"
)
_PRECISION_REMARK = rf"(?i)(?<=[\w%)])(?: ?\((?:{_PRECISION})\)|,? (?:{_PRECISION}))"
_UNIT_IN_BRACKETS = r"(?<=[\d)]) \((?:in )?([^\d()]+)\)"
_AMOUNT = r"[-−]?[$€£√]?\.?\d(?:[\w./%^²]|,\d{3}| ?[-+*×/] ?(?=\d))*"
_RESTATED = (  # one digit in brackets may be a label, so it is left
    rf"(?<=[\d%)kK]),? (?:(?:or|which is|(?:which )?rounds to) "
    rf"(?:about |roughly |approx\w*\.? )?[≈~]? ?({_AMOUNT})"
    rf"|\((?!\d\))(?:[=≈~]|or|i\.e\.|approx\.?)? ?({_AMOUNT})\))"
)
_HAS_THOUSANDS = r"\d\.\d|[$€£]|(?i:dollar|euro|pound|mile|usd)|\d,\d00\b|,\d{3},\d{3}"


def iter_tokenizations(text: str, is_integer: bool) -> Iterator[list[Token]]:
    """Yield each tokenization of `text`, the most literal first.

    With `is_integer`, the step asks for integers, so a comma is never a decimal mark.
    """
    text = re.sub(_PRECISION_REMARK, "", text)  # 2.67 (2 dp)
    text = re.sub(r"\b([A-Z])[-–]([A-Z])\b", r"\1 \2", text)  # the pair A-C
    yield from _iter_separate_then_joined(text, is_integer)
    simplified = re.sub(_UNIT_IN_BRACKETS, _unwrap_unit, text)  # 17 (in thousands)
    simplified = re.sub(_RESTATED, r" ≡ \1\2", simplified)  # 8/3 (2.67)
    if simplified != text:
        yield from _iter_separate_then_joined(simplified, is_integer)
    if (listed := re.sub(r"(?<=\d) ?(?:->|→) ?(?=[-−]?\d)", ", ", text)) != text:  # 5 -> 8 -> 10
        yield tokenize(listed)


def remove_sign_alternatives(text: str) -> str:
    """For a step that takes either sign, drop `±` and remarks on the sign, and make `or` a `;`."""
    text = re.sub(r"(?:±|\+/-) ?(?=[(\[]|1/)", "", text)
    remark = r"(?i)(?<=[\d)\]])[ ,;(]+[^\d()]*\b(?:signs?|negat\w+|opposite)\b[^\d()]*\)?$"
    return re.sub(r",? or\b", ";", re.sub(remark, "", text))


def _iter_separate_then_joined(text: str, is_integer: bool) -> Iterator[list[Token]]:
    """Yield the tokens of `text`; then any others, where "1,5" or "2 1/2" is one number."""
    separate = tokenize(text)
    if not re.search(r"\d[, ]0\d|[$€£]\d+,\d{3}", text):  # nobody writes the pair 10, 0 as 10,000
        yield separate
    has_thousands = is_integer or bool(re.search(_HAS_THOUSANDS, text))
    joined = re.sub(
        r"(?<![\d.])\d+(?:,\d+)+(?:\.\d+)?", partial(_remove_commas, has_thousands), text
    )
    grouped = (
        r"(?<![\d.])\d{1,3}(?:[^\S\n\t]\d{3})+(?![\d/])|\.(?:\d{3}[^\S\n\t])+\d{1,3}(?![\d./])"
    )
    joined = re.sub(grouped, lambda match: "".join(match[0].split()), joined)
    joined = re.sub(r"(?<![\w./])(\d+) (?:and )?(\d+/\d+)", r"(\1+\2)", joined)
    joined = re.sub(r"(?<=\d) (?=sqrt|√|ln|exp)", "", joined)
    if joined != text:
        yield tokenize(joined)
    if (scaled := re.sub(r"(1/\S+) (?=[(\[][^()]*,)", r"\1*", text)) != text:  # 1/√5 (1, 2)
        yield tokenize(scaled)


def _unwrap_unit(match: re.Match[str]) -> str:
    return f" {match[1]}" if SIZES.intersection(split_words(match[1])) else match[0]


def _remove_commas(has_thousands: bool, match: re.Match[str]) -> str:
    number = match[0]
    integer, decimal = number.replace(",", ""), number.replace(",", ".")
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", number):
        if not has_thousands:
            raise AnswerParseError(f"{format_code_span(number)} could mean {integer} or {decimal}")
        return integer
    return decimal if re.fullmatch(r"\d+,\d+", number) else number
