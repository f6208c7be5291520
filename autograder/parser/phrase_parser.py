"""The token cursor, and the rule that separates an answer's words from its numbers."""

from autograder.parser import vocabulary
from autograder.parser.arithmetic import FUNCTIONS
from autograder.parser.json_values import AnswerParseError, format_code_span
from autograder.parser.phrase_interpreter import Phrase, PhraseInterpreter
from autograder.parser.tokens import END, Token, get_texts, make_token_error
from autograder.parser.vocabulary import FILLER, MARKERS, OPERATORS

MAX_NAME_TOKENS = 40

ROW_ENDS = (";", "\n", ".")
CLOSERS = (*ROW_ENDS, ")", "")
SEPARATORS = (",", "and", "|")

_CURRENCY_SIGNS = ("$", "€", "£", "usd")


class PhraseParser:
    """A cursor over a list of tokens, with the grammar's `phrase` rule."""

    def __init__(self, tokens: list[Token], interpreter: PhraseInterpreter) -> None:
        self.tokens, self.index = tokens, 0
        self.interpreter, self.labels = interpreter, interpreter.labels
        self.number_count = sum(token.is_number for token in tokens)
        self.leading_phrases: list[Phrase] = []  # those that come before their numbers
        self.trailing_phrases: list[Phrase] = []

    def get_token(self, offset: int = 0) -> Token:
        index = self.index + offset
        return self.tokens[index] if 0 <= index < len(self.tokens) else END

    @property
    def next_text(self) -> str:
        return self.get_token().text

    def pop_token(self) -> Token:
        self.index += 1
        return self.get_token(-1)

    def take_text(self, *texts: str) -> str:
        """Consume and return the next token's text if it is in `texts`; otherwise return ""."""
        return self.pop_token().text if self.next_text in texts else ""

    def make_unexpected_error(self) -> AnswerParseError:
        if self.next_text in CLOSERS:
            return AnswerParseError("a number is missing")
        return make_token_error(self.get_token())

    def is_at_number(self, offset: int = 0) -> bool:
        token, after = self.get_token(offset), self.get_token(offset + 1)
        if token.is_number:  # "2:" is a label, but "8:3" is none
            return after.text != ":" or (
                self.interpreter.is_scalar and not self.get_token(offset + 2).is_spaced
            )
        if token.text == "e":
            return after.text == "^"
        if token.text in ("min", "max"):
            return (
                after.text == "(" and not after.is_spaced and self.get_token(offset + 2).is_number
            )
        return token.typed in _CURRENCY_SIGNS or token.text in ("+", "-", "(", *FUNCTIONS)

    def is_index(self, offset: int) -> bool:
        """Return whether the token at `offset` is a number within a name, as in `cluster 2`."""
        noun, token, after = (self.get_token(offset + shift) for shift in (-1, 0, 1))
        if (
            not token.is_number
            or not (noun.is_word or noun.text == "#")
            or self.is_at_number(offset - 1)
        ):
            return False
        if self.interpreter.is_scalar:
            is_given = (
                token.text in self.interpreter.quantity.label_words and after.text not in OPERATORS
            )
            is_given &= noun.text not in vocabulary.BOUNDS | {"x"}
            is_numbered = noun.text in vocabulary.INDEXED_NOUNS and not noun.typed.endswith("s")
            is_numbered |= noun.text in ("the", "all")  # "the mean of all 4 distances"
            return self.number_count > 1 and (
                is_given or (is_numbered and token.integer is not None)
            )
        if token.integer is None:
            return False
        if not token.is_spaced:  # but A40 is row A's number
            is_row = noun.text in self.labels.words and not self.labels.has_numbered_names("center")
            return not is_row or after.text in MARKERS
        is_name = after.text in MARKERS and not self.labels.find_positions(noun.text)
        return is_name or self.labels.has_numbered_names(noun.text)

    def find_name_length(self, terminators: frozenset[str] = MARKERS) -> int | None:
        """Return the length of the name or formula that starts here, if a terminator follows it.

        A formula, such as `1 - r`, has a variable. Anything else is a calculation to evaluate.
        """
        depth, has_variable = 0, False
        for offset in range(MAX_NAME_TOKENS):
            before, token = self.get_token(offset - 1) if offset else END, self.get_token(offset)
            if not depth and token.text in terminators:
                return offset if has_variable or not offset else None
            if not token.text or (not depth and self._is_name_end(offset, has_variable)):
                break
            if (
                not self.is_at_number(offset)
                and token.text != "e"
                and any(map(str.isalnum, token.text))
            ):
                is_coefficient = before.is_number and not token.is_spaced and len(token.text) == 1
                has_variable |= before.text in (*OPERATORS, "(", "") or (
                    is_coefficient and token.text not in "kx"
                )
            depth += (token.text == "(") - (token.text == ")")
        return None

    def _is_name_end(self, offset: int, has_variable: bool) -> bool:
        """Return whether the token at `offset` is a separator, or starts a value of its own."""
        before, token, after = (self.get_token(offset + shift) for shift in (-1, 0, 1))
        if token.text in (*CLOSERS, *SEPARATORS):
            return not (token.text == "and" and self.interpreter.is_scalar and has_variable)
        if not offset or before.text in (*OPERATORS, *FUNCTIONS) or self.is_index(offset):
            return False
        if token.text in ("+", "-"):
            return token.is_spaced and not after.is_spaced
        if token.text == "(":
            return token.is_spaced and (self.is_at_number(offset + 1) or not has_variable)
        return self.is_at_number(offset)

    def pop_name(self, length: int) -> list[Token]:
        """Return the next `length` tokens, and skip the `=` or `:` after them."""
        name = [self.pop_token() for _ in range(length)]
        self.take_text(*MARKERS)
        return name

    def parse_phrase(self, follows_number: bool) -> Phrase:
        """Parse names and formulas that end in `=` or `:`, then words up to the next number."""
        previous = self.get_token(-1)
        names, rest = [], list[Token]()
        while (length := self.find_name_length()) is not None:
            names.append(self.pop_name(length))
        while self.next_text not in (*SEPARATORS, *CLOSERS):
            if self.is_at_number() and not (rest and (self.is_index(0) or rest[-1].text == "^")):
                break
            rest.append(self.pop_token())
        if not rest and (not names or self.next_text in (",", ";", ".", ")", "")):
            raise self.make_unexpected_error()
        phrase = self.interpreter.interpret_phrase(names, rest)
        if rest:
            self._check_junction(rest[-1], phrase)
        is_adjacent = follows_number and previous.text not in (*SEPARATORS, *ROW_ENDS)
        precedes_number = self.is_at_number() or self.next_text == "\n"
        is_count = self.interpreter.quantity.is_count or self.interpreter.is_known("count")
        if not (is_count and is_adjacent):  # "4 dummies"
            self.interpreter.check_lone_word(rest)
        # In a difference, an unknown verb before the number may give its sign.
        if self.interpreter.quantity.polarity and self.get_token().is_number:
            self.interpreter.check_lone_word([t for t in rest if t.text not in FILLER][-1:])
        if is_adjacent and phrase.unknown_terms and not (names or self._has_stated_sign(phrase)):
            raise AnswerParseError(f"{format_code_span(phrase.unknown_terms[0])} may give its sign")
        if is_adjacent and not phrase.positions and not (names and precedes_number):
            self._check_trailing_words(previous, names, rest)
        is_trailing = follows_number and (not precedes_number or (is_adjacent and not names))
        (self.trailing_phrases if is_trailing else self.leading_phrases).append(phrase)
        return phrase

    def _has_stated_sign(self, phrase: Phrase) -> bool:
        """Return whether the sign is fixed, so that unknown words (`short of`) cannot flip it."""
        has_sign = any(
            token.typed in ("-", "+")
            or any(map(self.interpreter.get_direction, (token.text, token.typed)))
            for token in self.tokens[: self.index]
        )
        return has_sign or bool(phrase.positions) or not self.interpreter.quantity.polarity

    def _check_junction(self, word: Token, phrase: Phrase) -> None:
        """Check the sign or bracket after a phrase's last `word`, and skip it if it is a dash."""
        token, after = self.get_token(), self.get_token(1)
        if token.typed == "+" and phrase.positions:  # "0.8 wind + 0.6 hail"
            return
        if token.typed in ("-", "+") and (after.is_spaced or not token.is_spaced):
            is_unsigned = self.interpreter.quantity.is_nonnegative or (
                phrase.positions and after.text == "("
            )
            if not (token.typed == "-" and token.is_spaced and is_unsigned):
                raise AnswerParseError(
                    f"the `{token.text}` after a label could be a dash or a sign"
                )
            self.pop_token()
        elif (
            token.text == "("
            and not token.is_spaced
            and self.is_at_number(1)
            and not phrase.positions
        ):
            is_symbol = len(word.text) == 1 and not self.interpreter.is_scalar
            if word.is_word and not is_symbol and word.text not in self.interpreter.quantity.titles:
                raise make_token_error(word)  # an unknown function

    def _check_trailing_words(
        self, previous: Token, names: list[list[Token]], rest: list[Token]
    ) -> None:
        """Raise `AnswerParseError` if a number's trailing words may be a unit, range or verdict."""
        first_name = names[0] if names else []
        first = (*first_name, *rest, END)[0]
        if first.text in vocabulary.DIRECTIONS or (
            get_texts(rest) == ["to"] and self.is_at_number()
        ):
            raise make_token_error(first)
        if names and not names[0]:  # "16 is too low"
            for token in rest:
                if token.is_word and not self.interpreter.is_known(token.text):
                    raise make_token_error(token)
        elif previous.is_number and first.is_word and first.text not in FILLER:
            is_known = self.interpreter.is_known(first.text)
            may_be_unit = not is_known or first.typed.endswith("s")
            if (self.interpreter.has_measure and may_be_unit) or (
                len(first.text) < 3 and not is_known
            ):
                raise make_token_error(first)

    def check_unknown_labels(self) -> None:
        """Raise `AnswerParseError` if words that name no row or column distinguish entries."""
        phrases = self.leading_phrases + self.trailing_phrases
        if self.interpreter.is_scalar:
            return
        if any(phrase.positions for phrase in phrases):
            letters = [
                p.terms[0] for p in phrases[1:] if not p.positions and len("".join(p.terms)) == 1
            ]
            if letters and letters[0].isalpha() and "a" in self.labels.words:  # row F, of A to E
                raise AnswerParseError(
                    f"{format_code_span(letters[0].upper())} names no part of the answer"
                )
            return
        early_terms = {term for phrase in phrases[:-1] for term in phrase.terms}
        if self.interpreter.quantity.is_sequence and not early_terms & {"final", "last"}:
            return  # the words describe entries that are in order
        for side in (self.leading_phrases, self.trailing_phrases):
            labels = sorted({phrase.unknown_terms for phrase in side if phrase.unknown_terms})
            if len(labels) > 1:
                raise AnswerParseError(
                    f"{format_code_span(' '.join(labels[0]))} names no part of the answer"
                )
