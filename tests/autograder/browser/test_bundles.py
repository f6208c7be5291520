"""The code that a site ships, and the libraries that it needs."""

import json
import marshal
import subprocess
import sys
from compression import zstd

import pytest

from autograder.publish.packages import WHEELS
from tests.autograder.publish.inspection import needs_node

# Writes the top-level modules that a page's session and every exercise load.
LIST_IMPORTS = """
import json, sys
at_start = set(sys.modules)
import autograder.browser.session
from autograder.bank import BANK
assert len(list(BANK.values())) > 50
json.dump([name.partition(".")[0] for name in sys.modules.keys() - at_start], sys.stdout)
"""


def test_browser_code_imports_only_the_shipped_libraries():
    imported = set(json.loads(subprocess.check_output([sys.executable, "-c", LIST_IMPORTS])))
    shipped = {wheel.name.removesuffix("_py") for wheel in WHEELS}
    public = {name for name in imported if not name.startswith("_")}  # CPython has unlisted ones
    assert public - sys.stdlib_module_names - shipped == {"autograder", "riskclust"}


@pytest.mark.thorough
@needs_node
def test_built_bundle_has_no_host_code(site_files):
    (bundle,) = [content for path, content in site_files.items() if path.endswith("/course.bin")]
    paths = [path.split("/") for path in marshal.loads(zstd.decompress(bundle))]
    assert {path[0] for path in paths} == {"autograder", "riskclust"}
    assert {path[1] for path in paths if path[0] == "autograder"} == {
        *("bank", "browser", "marking", "parser", "study"),
        *("__init__.pyc", "markup.pyc", "lesson_order.pyc", "paths.pyc", "formatting.pyc"),
    }
