"""Promises that the README and the architecture page make about the project as a whole."""

import ast
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import sympy as sp
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
DEPENDENCIES = PYPROJECT["project"]["dependencies"]
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
PINS = (ROOT / "constraints.txt").read_text(encoding="utf-8")
PLATFORMS = [
    ("linux", "x86_64"),
    ("linux", "aarch64"),
    ("darwin", "x86_64"),
    ("darwin", "arm64"),
    ("win32", "AMD64"),
]


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_manual_links_resolve(page):
    prose = re.sub(r"(`+).*?\1", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in list_anchors(target), anchor


def test_readme_example_gives_its_result():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    *setup, last = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)[0].splitlines()
    names = {}
    exec("\n".join(setup), names)
    assert eval(last, names) == sp.Rational(8, 3)


def test_self_check_imports_no_slow_library():
    code = (
        "import sys; from autograder import practice; practice('tie', seed=1).check(nearest=1);"
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "sympy" in loaded
    assert not loaded & {"pandas", "matplotlib", "numba", "scipy", "ipywidgets", "nbgrader"}


def test_wheel_runs_study_and_init_outside_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    installed = tmp_path / "installed"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)

    def run_python(*arguments):  # the working directory comes first on the import path
        return subprocess.check_output([sys.executable, *arguments], cwd=installed, text=True)

    output = run_python("-c", "from autograder.paths import NOTEBOOKS; print(NOTEBOOKS)")
    assert Path(output.strip()).is_relative_to(installed.resolve())
    run_python("-m", "autograder", "study", "../lessons", "--no-launch")
    run_python("-m", "autograder", "init", "../course")
    copied = {path.name for path in tmp_path.glob("lessons/*.ipynb")}
    assert copied == {path.name for path in ROOT.glob("notebooks/*.ipynb")}
    assert (tmp_path / "course/source/risk-profiles/risk-profiles.ipynb").is_file()


def index_requirements(lines, **machine):
    """Return the specifier of each requirement whose marker matches `machine`."""
    requirements = [Requirement(line) for line in lines if not line.startswith("#")]
    applicable = [
        r for r in requirements if not (machine and r.marker) or r.marker.evaluate(machine)
    ]
    return {canonicalize_name(r.name): r.specifier for r in applicable}


@pytest.mark.parametrize(("system", "processor"), PLATFORMS)
def test_pins_satisfy_pyproject(system, processor):
    requirements = [*DEPENDENCIES, *EXTRAS["dev"], *PYPROJECT["dependency-groups"]["setup"]]
    machine = {"sys_platform": system, "platform_machine": processor}
    pinned = index_requirements(PINS.splitlines(), **machine)
    for name, allowed in index_requirements(requirements, **machine).items():
        assert name in pinned, "refresh constraints.txt with the command at its top"
        (pin,) = pinned[name]
        assert pin.operator == "==" and pin.version in allowed, name
    assert ("numba" in pinned) == ((system, processor) != ("darwin", "x86_64"))


def test_pins_name_no_index_or_path():
    assert not re.search(r"[/\\@]|index|find-links", PINS)


def list_imported_modules(*directories):
    names = set()
    for file in (file for directory in directories for file in (ROOT / directory).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module.partition(".")[0])
    project_modules = {"riskclust", "autograder", "tests", "benchmarks", "run"}
    return names - project_modules - sys.stdlib_module_names


@pytest.mark.thorough
def test_what_is_imported_is_declared_and_what_is_declared_is_imported():
    providers = packages_distributions()

    def list_packages(
        *directories,
    ):  # an absent package is named by its module
        names = list_imported_modules(*directories)
        return {canonicalize_name(providers.get(name, [name])[0]) for name in names}

    declared = index_requirements([*DEPENDENCIES, *EXTRAS["sklearn"]]).keys()
    assert list_packages("riskclust", "autograder", "notebooks/src") == declared
    assert not list_packages("tests") - declared - index_requirements(EXTRAS["dev"]).keys()
