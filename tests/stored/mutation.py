"""Makes copies of the package with every message reworded, or every stored attribute renamed."""

import ast
import re
import shutil
import string
import zlib

from tests.stored.command_runner import FIXTURE_DIRECTORY, SOURCE_DIRECTORY

# These modules hold data that looks like prose: earlier releases' wording, and Moodle's.
DATA_MODULES = re.compile(r"(version_\d+|_v\d+|shuffle_keys|moodle.(text|columns))\.py$")
# In these, a lowercase literal outside `raise` is a list of words, columns or function names.
VOCABULARY_MODULES = re.compile(r"/parser/(?!fields)|/lms/|/sandbox/(linux/|path_fallback)")
# In these, any word beside a space is displayed: format instructions, labels and options.
QUESTION_MODULES = re.compile(r"/bank/|/marking/|/parser/fields|/in_notebook/readback")
# SQL, regular expressions, Python source, file names, and text of nbgrader, Canvas and Python.
DATA_LITERALS = re.compile(
    r"\b(SELECT|CREATE|INSERT|UPDATE|DELETE|PRAGMA)\b|\(\?|\\[dswb]\b"
    r"|^\s*(import \w|from \S+ import |def \w+\()|\A[\w ]+\.csv\Z"
    r"|\A(No response\.|Points Possible|name \0 is not defined)\Z",
    re.MULTILINE,
)
# A word, unless it is in a code span, math, a placeholder or an HTML tag, or is part of a name.
TOKEN = re.compile(
    r"`[^`]*`|\$[^$]*\$|\{[^{}]*\}|<[^<>]*>"
    r"|(?<![^\s\0(\[*\"“])(?P<word>[A-Za-z][a-z]+|a|^A(?= [a-z]))"
    r"(?=[.,:;?!)\]*\"”]*(?:[\s\0]|$))"
)
PLACEHOLDER = "\0"  # stands for an f-string's expression


def copy_source(target_directory):
    """Copy both packages, and yield the path and syntax tree of each module in `autograder`."""
    for package in ("autograder", "riskclust"):
        shutil.copytree(SOURCE_DIRECTORY / package, target_directory / package)
    for path in sorted(target_directory.glob("autograder/**/*.py")):
        yield path, ast.parse(path.read_bytes())


def write_module(path, tree):
    path.write_text(ast.unparse(ast.fix_missing_locations(tree)), encoding="utf-8")


def make_reworded_copy(target_directory):
    """Encipher each word of each sentence-like literal, and return the number of literals changed.

    The cipher differs between modules, so one module cannot recognize another's message.
    """
    literal_count = 0
    for path, tree in copy_source(target_directory):
        name = path.relative_to(target_directory).as_posix()
        if not DATA_MODULES.search(name):
            shift, letters = 1 + zlib.crc32(name.encode()) % 25, string.ascii_lowercase
            shifted = letters[shift:] + letters[:shift]
            cipher = str.maketrans(letters + letters.upper(), shifted + shifted.upper())
            literals = list(find_literals(tree))
            if VOCABULARY_MODULES.search(name):
                raises = (node for node in ast.walk(tree) if isinstance(node, ast.Raise))
                messages = [parts for node in raises for parts in find_literals(node)]
                literals = [p for p in literals if p in messages or not join_parts(p).islower()]
            min_words = 1 if QUESTION_MODULES.search(name) else 3
            literal_count += sum(reword_literal(parts, cipher, min_words) for parts in literals)
            write_module(path, tree)
    return literal_count


def find_literals(node):
    """Yield the parts of each string, except patterns and word lists such as `"a b".split()`."""
    match node:
        case ast.Constant(str()):
            yield [node]
        case ast.JoinedStr(parts):
            yield parts
            for part in parts:
                if isinstance(part, ast.FormattedValue):
                    yield from find_literals(part.value)
        case ast.Call(ast.Attribute(ast.Name("re")), [_, *arguments]):
            for argument in arguments:
                yield from find_literals(argument)
        case ast.Attribute(ast.Constant(), "split"):
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from find_literals(child)


def join_parts(parts):
    return "".join(part.value if isinstance(part, ast.Constant) else PLACEHOLDER for part in parts)


def reword_literal(parts, cipher, min_words):
    """Reword `parts` in place if they have `min_words` words. An initial capital counts as one."""
    text = join_parts(parts)
    word_count = sum(bool(token["word"]) for token in TOKEN.finditer(text))
    is_sentence = " " in text and word_count and word_count + text[0].isupper() >= min_words
    if not is_sentence or DATA_LITERALS.search(text):
        return False
    text = TOKEN.sub(lambda token: token[0].translate(cipher if token["word"] else {}), text)
    for part in parts:
        length = len(part.value) if isinstance(part, ast.Constant) else len(PLACEHOLDER)
        if isinstance(part, ast.Constant):
            part.value = text[:length]
        text = text[length:]
    return True


def find_structs(tree):
    """Yield the module's subclasses of `msgspec.Struct`, direct or not."""
    names = {"Struct", "msgspec.Struct"}
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef) and names & set(map(ast.unparse, node.bases)):
            names.add(node.name)
            yield node


def find_fields(class_node):
    for node in class_node.body:
        if isinstance(node, ast.AnnAssign) and "ClassVar" not in ast.unparse(node.annotation):
            yield node


def is_dataclass(node):
    decorators = node.decorator_list if isinstance(node, ast.ClassDef) else []
    return any("dataclass" in ast.unparse(decorator) for decorator in decorators)


def is_future_import(node):
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def make_renamed_copy(target_directory):
    """Rename the fields of every Struct and every host dataclass, in case one is stored.

    `renamed_fields.py` then redirects the identifiers that refer to them. Return the names of the
    Structs in `autograder.course`.
    """
    struct_names = set()
    for path, tree in copy_source(target_directory):
        structs = list(find_structs(tree))
        directories = set(path.relative_to(target_directory).parts)
        is_host = directories & {"course", "review"} and "sandbox" not in directories
        classes = [*structs, *(filter(is_dataclass, ast.walk(tree)) if is_host else ())]
        struct_names |= {node.name for node in structs if "course" in directories}
        for node in classes:
            for field in find_fields(node):
                field.target.id = f"renamed_{field.target.id}"
            node.decorator_list.insert(0, ast.Name("renamed_fields.redirect"))
            if node in structs:
                node.keywords.append(ast.keyword("metaclass", ast.Name("renamed_fields.Meta")))
        if classes or b"msgspec" in path.read_bytes():
            index = next(i for i, node in enumerate(tree.body) if i and not is_future_import(node))
            tree.body.insert(index, ast.Import([ast.alias("renamed_fields")]))
            write_module(path, tree)
    shutil.copy(FIXTURE_DIRECTORY / "renamed_fields.py", target_directory)
    (target_directory / "loaded").mkdir()
    return struct_names


def list_loaded_classes(target_directory):
    """Return the names of the classes that were imported from a renamed copy."""
    return {path.name for path in (target_directory / "loaded").iterdir()}
