"""The classes of words that can change what an answer means. Any other word is ignored."""

from autograder.parser.tokens import parse_word_set

MARKERS = frozenset("=:")
OPERATORS = frozenset("+-*/^")
ROMAN_NUMERALS = frozenset(["i", "ii", "iii", "iv", "v"])

ROW_NOUNS = parse_word_set("row point observation driver territory policy")
INDEXED_NOUNS = ROW_NOUNS | parse_word_set(
    "center component merge model partition split feature start"
)
"""Things that are numbered and counted, as in `cluster 3` and `3 clusters`."""

COMPARISONS = parse_word_set("than relative compared vs unlike")
PREPOSITIONS = COMPARISONS | parse_word_set("of from to about around by across")
"""Words that end the head of a name: `distance from the mean` names a distance."""

APPROXIMATIONS = parse_word_set("about around roughly approx approximately")
CONCLUSIVE = parse_word_set("answer result final")
AFFIRMATIONS = parse_word_set("right correct true best")
FILLER = (
    MARKERS
    | PREPOSITIONS
    | APPROXIMATIONS
    | parse_word_set(
        "the a an it its they them their there this that these those i am we you my our me "
        "for in at on with into and then has have had do does did will would should must can "
        "get got think believe say found find go goes going choose chose pick select take "
        "use need recommend just only exactly exact simply definitely clearly respectively "
        "rounded number value # again overall out"
    )
)
"""Words that name nothing."""

HEDGES = parse_word_set(
    "? ± or either maybe perhaps possibly probably likely might may could guess guessing unsure "
    "unlikely impossible uncertain clue "
    "idk doubt depends depending unless alternatively alternative ish somewhere bound limit "
    "actually wait oops sorry edit correction corrected scratch kidding "
    "reverse reversed swap swapped flipped versa"
)
"""Words that offer a second answer, or withdraw the first."""

REJECTIONS = parse_word_set(
    "wrong incorrect mistake false reject rejected eliminate eliminated exclude excluded avoid "
    "ignore disagree worst unexplained"
)
NEGATIONS = REJECTIONS | parse_word_set(
    "≠ not no never none neither nor without except fail failing failure"
)

BOUNDS = parse_word_set(
    "than from over under above below beyond within past exceed exceeding near close almost "
    "nearly min max least most more less up upwards excess short too off bit something odd"
)
"""Words that make a bound of the number next to them."""

OPERATIONS = parse_word_set(
    "half halved twice double doubled triple tripled thirds quarter "
    "times multiplied divided root squared cubed log abs reciprocal inverse opposite"
)
"""Words that make the answer a function of the number next to them."""

_UP = "above over higher more greater larger older increase increased rise rose up grow"
_DOWN = (
    "below beneath under lower less fewer smaller younger decrease decreased fall fell drop "
    "dropped reduction reduce reduced down decline shrink"
)
DIRECTIONS = dict.fromkeys(parse_word_set(_UP), 1) | dict.fromkeys(parse_word_set(_DOWN), -1)
"""The sign that a word gives to a difference, as in `1.5 SDs below the mean`."""

IMPROVEMENTS = dict.fromkeys(["improve", "improved", "improvement", "better"], 1) | {"worse": -1}
"""The sign that a word gives to a reduction in an error."""

DESCRIPTIONS = parse_word_set(
    "apart same positive lowest highest time reference baseline sample chance probability share "
    "proportion eigenvalue pythagoras calculator hand formula working calculated unitless "
    "come work equal make yield obtain become move leave capture account expect require join meet"
)
"""Words that leave a number unchanged, even if they are the only word beside it."""

REASON_OPENERS = parse_word_set("because as given where")
CONTRAST_OPENERS = parse_word_set("but though although however if when otherwise also")
CONNECTIVES = REASON_OPENERS | CONTRAST_OPENERS | {"so"}

QUALIFIERS = HEDGES | NEGATIONS | CONNECTIVES | {"than", "almost", "nearly"}
"""Words that cannot stand in the clause that names a center, a partition or an option."""

NEARER = parse_word_set("nearest nearer closest closer smaller smallest shorter less")
FARTHER = parse_word_set(
    "far farther farthest further furthest away larger largest bigger greater longer higher leave"
)
