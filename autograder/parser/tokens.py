"""Tokenization of typed text, with normalized spelling, for every kind of step."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from autograder.parser.json_values import AnswerParseError, format_code_span

MAX_TEXT_LENGTH = 2_000

_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
)
_ORDINALS = "first second third fourth fifth sixth"
_SPELLINGS = {
    "=": "≈ ≅ ≃ ~ <- -> => → ⇒ is are was were be equals gives",
    "-": "minus negative neg",
    "+": "plus",
    "%": "percent pct percentage",
    "and": "&",
    "not": "nope nah cannot dont isnt arent doesnt",
    "because": "since cause cuz due ∵",
    "so": "therefore thus hence ∴ giving meaning",
    "answer": "ans",
    "observation": "obs",
    "sqrt": "√",
    "center": "centre centroid cluster group",
    "mean": "average avg μ mu",
    "sd": "σ sigma sds std sdev stdev stddev",
    "variance": "var",
    "total": "sum tot",
    "min": "minimum",
    "max": "maximum",
    "wcss": "wss ssw withinss inertia",
    "bcss": "bss ssb betweenss",
    "tss": "sst totss",
    "squared": "square sq",
    "original": "raw unstandardized",
    "component": "pc pcs",
    "vs": "versus",
    "times": "times",  # and not the plural of time
    "thirds": "thirds",
    "dollar": "$ usd buck",
    "euro": "€ eur",
    "pound": "£ gbp",
    "mile": "mi",
    "year": "yr yrs",
    "thousand": "grand",
    "billion": "bn",
}
_STANDARD_SPELLINGS = {
    other: word for word, others in _SPELLINGS.items() for other in others.split()
}
_STANDARD_SPELLINGS |= {word: str(number) for number, word in enumerate(_CARDINALS.split())}
_STANDARD_SPELLINGS |= {word: f"#{number}" for number, word in enumerate(_ORDINALS.split(), 1)}

_SIGNS = str.maketrans(
    dict.fromkeys("−–—‒‐‑", "-")
    | dict.fromkeys("×·⋅∗", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("\"'“”‘’`•✓✔✅", " ")
    | dict.fromkeys("[{⟨", "(")
    | dict.fromkeys("]}⟩", ")")
    | {"∣": "|", "Σ": " sum ", "∑": " sum "}
)
_CONSOLE_INPUT = r"(?m)^(?:>|>>>|In \[\d+\]:) (?=.*[A-Za-z]).*\n(?:Out\[\d+\]:)?"
_LETTER = r"[^\W\d_]"
_OPERAND = r"(?= *(?:[-−$(√.]*\d|sqrt))"
# Other notations, as a page, R, TeX or speech has them, in the order that they are rewritten.
_NOTATIONS = [
    (r"(?m)^[ \t]*\[\d+,?\](?=[ \t]+[-\d.])|\[,\d+\]", ""),  # R's margins
    (r"(?m)^\|[-:| ]+\|\r?$", ""),  # the rule under a Markdown table's header
    (r"(?m)^[ \t]*[-*] (?=[A-Za-z])|,? *\bdtype[:=] ?\w+", ""),  # a bullet; a printed dtype
    (r"(?<![\w)])\*\*(?=\S)([^*]+)\*\*(?![\w(])", r"\1"),  # bold type
    (r"(^|[=(]|<-)\s*(?:c|(?:np\.)?array)\(", r"\1("),
    (r"\bnp\.(?:float|int)64\(", "("),
    (r"^\$\$?([^$]+)\$\$?$|\\(?:boxed|text|mathrm|bar|hat)\{([^{}]*)\}", r"\1\2"),
    (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
    (r"\\approx|\n\s*(?=[=≈])[=≈]|(?:, )?\bi\.e\.,?|[~=]=", " = "),
    (r"\\times|\\cdot", "*"),
    (r"\\left|\\right|\\[,;!()\[\]]|\\(?=[a-z%$])|\{(?=,\})|(?<=\{,)\}", ""),
    (r"(?<![^=(,;\s])<([^<>=]+,[^<>=]+)>", r"(\1)"),
    (r"\|([^|]+)\|(?= ?=)", r"abs(\1)"),
    (r"(?<=[)\]])(?:\^T\b|ᵀ)", ""),  # a transpose
    (r"(?i)n['’]t\b|\b(?:rather than|instead of|other than)\b", " not"),
    (rf"(?<={_LETTER})(?:['’](?:s|re|d|m|ll|ve)\b|\*(?= ?=))", ""),
    (r"(?<=[^\W\d])(²|\^2\b|\^\{2\})(?<!\be²)(?<!\be\^2)", " squared"),
    (r"[⁻⁰¹²³⁴-⁹]+", r"^\g<0>"),
    (r"\*\*", "^"),
    (r"(?i)\bper cent\b", "%"),
    (r"(?i)\b(?:standard|std?\.?) ?dev(?:iation)?s?\b\.?|\bs\.d\b\.?", "sd"),
    (r"(?i)\b(?:standard|std\.?) err(?:or)?\b", "se"),
    (r"(?i)(?:\bno\.|#) of\b", "number of"),
    (rf"(?i)\b(?:the )?(?:square root|root|sqrt)(?: of)?{_OPERAND}", "sqrt"),
    (rf"(?i)(?<=[\d)] )(?:divided by|over|out of){_OPERAND}", "/"),
    (rf"(?i)(?<=[\d)] )(?:times|multiplied by){_OPERAND}", "*"),
    (rf"(?i)\b(?:one[- ])?half of{_OPERAND}", "1/2*"),
    (rf"(?i)\btwice{_OPERAND}", "2*"),
    (r"(?i)\b(?:at (?:the )?(?:most|max|maximum|best)|up to)\b", "≤"),
    (r"(?i)\bat (?:the )?(?:least|min|minimum)\b", "≥"),
    (r"(?i)\bw/o\b", "without"),
    (r"(?i)\bw/(?= )", "with"),
    (r"(?i)\bI meant?\b|\b(?:second|2nd|other) (?:choice|try|attempt|option)\b", "alternatively"),
    (r"(?i)\b(?:subtract|multiply|divide) (?:it|this)\b(?!.*\d.*\d)", "correction"),  # left undone
    (r"(?i)\b(?:other way|(?:any|some) order)\b", "reversed"),
    (r"(?i)\bruled? out\b", "reject"),
    (r"(?i)\b(see|shown|working|from|as|table|calculations?) (?:above|below)\b", r"\1"),
    (r"(?i)\b(?:which|this|that) means\b", "so"),
    (r"(?<=[^\W\d])-(?=[A-Z]?[a-z]{3})", " "),  # policy-years
    (r"\b([a-z])(?=[A-Z]{1,2}\b)", r"\1_"),  # dAB
    (r"(?<=[^\s.])\.$", ""),  # the end of the last sentence
    (r"([A-Za-z][^!]*)!+$", r"\1"),  # but 4! may be a factorial
    (r"(?<=[a-z]{2})\.(?=[a-z]{2}| [^A-Z])", " "),  # an abbreviation
    (r"(?<=\d)\.(?=\s+[^\W\d])", " ."),  # the end of a sentence, and no decimal point
]
_TOKEN = re.compile(
    r"([^\S\n]*)_?"
    r"([0-9]+(?:st|nd|rd|th)\b"
    r"|(?:[0-9]*\.[0-9]+|[0-9]+\.?)(?:e[-+]?[0-9]+|\.\.+)?"
    rf"|{_LETTER}+|<-|->|=>|\.\.+|\S|\n)",
    re.IGNORECASE,
)


class Token(NamedTuple):
    """A number, a word or a sign."""

    text: str  # in its standard spelling: "Centres" is "center", and "2nd" is "#2"
    typed: str  # as it was typed, in lower case
    is_spaced: bool  # whether a space stands before it
    is_upper: bool = False  # whether it was typed in capitals

    @property
    def is_number(self) -> bool:
        return "0" <= self.text.removeprefix(".")[:1] <= "9"

    @property
    def is_word(self) -> bool:
        return self.text[:1].isalpha()

    @property
    def integer(self) -> int | None:
        """The value of an integer or an ordinal, or None."""
        match = re.fullmatch(r"#?([0-9]{1,30})(\.0*)?", self.text)
        return int(match[1]) if match else None


END = Token("", "", False)
"""The token before the first and after the last."""


def tokenize(text: str) -> list[Token]:
    """Tokenize a learner's answer. Raise `AnswerParseError` if it is too long or ambiguous."""
    if len(text) > MAX_TEXT_LENGTH:
        raise AnswerParseError(f"it is longer than {MAX_TEXT_LENGTH:,} characters")
    text = re.sub(_CONSOLE_INPUT, "", text)
    if dotted := re.search(r"(?<![\d.])\d+[·⋅]\d+(?![\d.])", text):
        raise AnswerParseError(f"{format_code_span(dotted[0])} could be a decimal or a product")
    if call := re.search(r"[A-Za-z]\.(?!array\(|float64\(|int64\()[a-z_]{2,}\(", text):
        raise AnswerParseError(f"{format_code_span(call[0][1:])} is code, which is not run here")
    tokens = split_tokens(text)
    if tokens and tokens[-1].text == "and":
        raise AnswerParseError("it is unfinished")
    return list(tokens)


@lru_cache(maxsize=1024)  # many students submit the same few answers
def split_tokens(text: str) -> tuple[Token, ...]:
    """Tokenize any text, such as a step's label, without validation."""
    text = re.sub(r"(?:(?<!\d)(\d+) ?)?([¼-¾⅐-⅞])", _expand_fraction, text.strip())
    if "(" not in text or re.match(r"\w\)", text):  # list markers, as in "1) 4  2) 6.5"
        text = re.sub(r"(?<!\S)(\w)\)(?= +\S)", r"\1:", text, count=int("(" in text))
    if re.match(r"1\. .*\n\s*2\. ", text):
        text = re.sub(r"(?m)^\s*(\d+)\. ", r"\1: ", text)
    for pattern, replacement in _NOTATIONS:
        text = re.sub(pattern, replacement, text)
    text = re.sub(rf"(?<={_LETTER})[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text))  # x̄
    text = unicodedata.normalize("NFC", text).translate(_SIGNS).strip()
    return tuple(
        Token(_normalize_word(typed.lower()), typed.lower(), bool(gap), typed.isupper())
        for gap, typed in _TOKEN.findall(text)
    )


def split_words(text: str) -> list[str]:
    """Return the words and numbers of a name or a label, in their standard spellings."""
    return [token.text for token in split_tokens(text) if re.search(r"[\w%]", token.text)]


def parse_word_set(text: str) -> frozenset[str]:
    """Return the standard spellings of the space-separated words in `text`."""
    return frozenset(map(_normalize_word, text.split()))


def get_texts(tokens: Iterable[Token]) -> list[str]:
    return [token.text for token in tokens]


def iter_neighbors(tokens: Iterable[Token]) -> Iterable[tuple[Token, Token, Token]]:
    """Return each token between its predecessor and its successor."""
    padded = [END, *tokens, END]
    return zip(padded, padded[1:], padded[2:], strict=False)


def format_tokens(tokens: Iterable[Token]) -> str:
    """Return `tokens` as they were typed, in a Markdown code span."""
    text = ""
    for token in tokens:
        text += " " if token.is_spaced else ""
        text += token.typed.upper() if token.is_upper else token.typed
    return format_code_span(text)


def format_data(data: Any, is_nested: bool = False) -> str:
    """Format the JSON value `data` as typed text. Each string of a list is one group."""
    if isinstance(data, dict) and list(data) == ["set"]:
        return format_data(data["set"], is_nested)
    if isinstance(data, dict):
        return "; ".join(f"{name}: {format_data(item, True)}" for name, item in data.items())
    if isinstance(data, list):
        return (", " if is_nested else "; ").join(format_data(item, True) for item in data)
    return str(int(data) if isinstance(data, float) and data.is_integer() else data).strip()


def make_token_error(token: Token) -> AnswerParseError:
    return AnswerParseError(f"{format_tokens([token])} has no clear meaning here")


def _expand_fraction(match: re.Match[str]) -> str:
    part = Fraction(unicodedata.numeric(match[2])).limit_denominator(10)
    return f"({match[1] or 0}+{part})"


@lru_cache(maxsize=1024)
def _normalize_word(typed: str) -> str:
    if ordinal := re.fullmatch(r"([0-9]+)(st|nd|rd|th)", typed):
        return f"#{ordinal[1]}"
    singular = re.sub(r"(?<=..[^s])s$", "", re.sub(r"(?<=..)ies$", "y", typed))
    singular = re.sub(r"(?<=...)is(?=ed?$|ing$)", "iz", singular)
    return _STANDARD_SPELLINGS.get(typed) or _STANDARD_SPELLINGS.get(singular, singular)
