"""Compiles and packs Python for the browser. It runs under Pyodide, to get Pyodide's bytecode.

A bundle is a dict of file contents by path, marshalled and then compressed with Zstandard.
"""

import io
import marshal
import re
import sys
import warnings
import zipfile
from collections.abc import Iterable
from importlib import import_module
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path

# Modules that no exercise or answer imports. A match is still included if start-up imports it.
_UNUSED = re.compile(
    r"""(.*/)?(tests|benchmarks|conftest)\b
    | sympy/(physics/(?!units|__init__|paulialgebra)|integrals
        |stats|parsing|plotting|vector|testing|holonomic|diffgeom|categories|liealgebras|crypto
        |codegen|sandbox|unify|utilities/_compilation|polys/agca|printing)
    | numpy/(f2py|testing|typing|fft|polynomial|ctypeslib|core|_pyinstaller|.*(_tests|_simd)\.)
    | mdit_py_plugins/(?!dollarmath|utils|__init__) | isympy
    | (_pyrepl|asyncio|email|html|http|xml|xmlrpc|wsgiref|multiprocessing|unittest|dbm|curses
        |encodings(?=/(?!cp437|ascii|latin_1|utf_|unicode_escape))|urllib|tomllib|zoneinfo|pyodide
        |logging(?=/(config|handlers)))/
    | (_pydatetime|_pydecimal|_pyio|argparse|optparse|doctest|pdb|bdb|pydoc|mailbox|tarfile|ssl
        |imaplib|smtplib|ftplib|poplib|socketserver|plistlib|pickletools|configparser|profile
        |pstats|trace|wave|mimetypes|ipaddress|modulefinder|compileall)\.py
    """,
    re.VERBOSE,
)
_DATA_SUFFIXES = (".so", "unimathsymbols.txt", "METADATA")
# A solution may display a function's source, so these modules retain theirs.
_RETAINED_SOURCE_PREFIX = "autograder/bank/"
_PYC_HEADER = MAGIC_NUMBER + b"\1" + bytes(11)  # an unchecked hash-based .pyc (PEP 552)


def main(task: str) -> None:
    """Write the bundles for `task`, "course" or "libraries". compile.mjs calls this by name."""
    warnings.simplefilter("ignore", SyntaxWarning)
    if task == "course":
        Path("course.bin").write_bytes(
            _pack_bundle(_compile_files(_read_files("course"), optimize=0), level=12)
        )
        return
    sys.path += ["/work", "/work/libraries"]
    for name in ("numpy", *import_module("bundles").PRELOADED_MODULES):
        import_module(name)
    libraries = _compile_files(filter(_is_used, _read_files("libraries")), optimize=2)
    Path("libraries.bin").write_bytes(_pack_bundle(libraries, level=19))
    with zipfile.ZipFile("python_stdlib.zip") as stdlib:
        sources = [(path, stdlib.read(path)) for path in stdlib.namelist()]
    sources.append(("bundles.py", Path("bundles.py").read_bytes()))
    Path("stdlib.bin").write_bytes(_pack_zip(_compile_files(filter(_is_used, sources), optimize=2)))


def _read_files(directory: str) -> Iterable[tuple[str, bytes]]:
    paths = sorted(path for path in Path(directory).rglob("*") if path.is_file())
    return ((path.relative_to(directory).as_posix(), path.read_bytes()) for path in paths)


def _is_used(file: tuple[str, bytes]) -> bool:
    path = file[0]
    module = path.partition(".")[0].removesuffix("/__init__").replace("/", ".")
    return path.endswith((".py", *_DATA_SUFFIXES)) and (
        module in sys.modules or not _UNUSED.match(path)
    )


def _compile_files(files: Iterable[tuple[str, bytes]], optimize: int) -> dict[str, bytes]:
    """Return `files` by path, with bytecode replacing each module's source except in the bank."""
    packed: dict[str, bytes] = {}
    for path, content in files:
        if path.endswith(".py"):
            code = compile(content, path, "exec", dont_inherit=True, optimize=optimize)
            compiled = _PYC_HEADER + marshal.dumps(code)
            if path.startswith(_RETAINED_SOURCE_PREFIX):
                packed |= {path: content, cache_from_source(path): compiled}
            else:
                packed[f"{path}c"] = compiled
        else:
            packed[path] = content
    return packed


def _pack_bundle(files: dict[str, bytes], level: int) -> bytes:
    return bytes(import_module("compression.zstd").compress(marshal.dumps(files), level))


def _pack_zip(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content)
    return buffer.getvalue()
