"""Time `riskclust grade` beside default nbgrader, on the same submissions.

    python benchmarks/grading.py                                  # 200 students, in full
    python benchmarks/grading.py --peer-sample 10                 # nbgrader on 10, scaled up
    python benchmarks/grading.py --students 2000 --peer-sample 0  # time and memory alone

Each time is that of whole commands, start-up included. The two graders' marks must agree.
"""

import argparse
import csv
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import nbformat
import psutil
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.course.commands import demo

PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
SETUP = (
    "import numpy as np\nimport pandas as pd\nimport sympy as sp\nimport matplotlib.pyplot as plt"
)
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def measure_command(directory: Path, *command: str) -> tuple[float, float]:
    """Return the command's duration in seconds, and its processes' peak total memory in MB."""
    with tempfile.TemporaryFile() as log:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            [sys.executable, "-m", *command],
            cwd=directory,
            env=os.environ | {"PATH": PATH},
            stdout=log,
            stderr=log,
        )
        while True:
            try:
                status = process.wait(timeout=1)
                break
            except subprocess.TimeoutExpired:
                peak = max(
                    peak, sum(map(_get_memory_bytes, psutil.Process().children(recursive=True)))
                )
        if status:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()[-2000:]}")
    return time.perf_counter() - start, peak / 2**20


def _get_memory_bytes(process: psutil.Process) -> int:
    try:
        memory = process.memory_full_info()
    except psutil.Error:
        return 0
    return getattr(memory, "pss", memory.rss)  # pss counts a page that forks share only once


def make_typed_course(
    root: Path, ids: list[str], options: argparse.Namespace
) -> tuple[str, Iterator]:
    name = options.assignment
    demo.create_demo(root, len(ids), name, faults=False, per_student=options.per_student)
    return name, (
        (id_, notebook) for id_, notebook, _ in demo.generate_submissions(root, name, ids)
    )


def make_ordinary_course(root: Path, ids: list[str], _: argparse.Namespace) -> tuple[str, Iterator]:
    """Make an assignment of ten sympy answers, each with a visible and a hidden test."""

    def make_cell(name: str, source: str, solution: bool = False, **points: float) -> dict:
        marks = {"grade_id": name, "solution": solution, "locked": not solution, "task": False}
        marks |= {"grade": bool(points), "schema_version": 3, **points}
        return new_code_cell(source, metadata={"nbgrader": marks})

    def format_mean(number: int, divisor: int = 3) -> str:
        return f"a{number} = sum(map(sp.Integer, [{number}, 2, 9])) / {divisor}"

    cells = [make_cell("setup", SETUP)]
    for n in range(10):
        hidden = f"assert a{n} == sp.Rational({n + 11}, 3)"
        test = f"assert a{n}.is_Rational\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
        cells += [
            new_markdown_cell(f"Set `a{n}` to the exact mean of {n}, 2 and 9."),
            make_cell(
                f"answer{n}",
                f"### BEGIN SOLUTION\n{format_mean(n)}\n### END SOLUTION",
                solution=True,
            ),
            make_cell(f"test{n}", test, points=1),
        ]
    (root / "source/hw").mkdir(parents=True)
    source = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    nbformat.write(source, root / "source/hw/hw.ipynb")
    measure_command(root, "nbgrader", "generate_assignment", "hw")
    notebook = nbformat.read(root / "release/hw/hw.ipynb", 4)

    def fill_notebook(id_: str) -> nbformat.NotebookNode:
        rng = random.Random(id_)
        for n, answer in enumerate(notebook.cells[2::3]):
            answer.source = f"# {id_}\n{format_mean(n, 3 if rng.random() < 0.8 else 2)}\na{n}"
        return notebook

    return "hw", ((id_, fill_notebook(id_)) for id_ in ids)


def run_nbgrader(
    course: Path, directory: Path, name: str, ids: list[str]
) -> tuple[float, dict[str, float]]:
    """Return nbgrader's seconds and scores for `ids`, with its default configuration."""
    shutil.copytree(
        course, directory, ignore=shutil.ignore_patterns("submitted", "nbgrader_config.py")
    )
    for id_ in ids:
        shutil.copytree(course / "submitted" / id_, directory / "submitted" / id_)
    commands = (["autograde", name], ["generate_feedback", name], ["export"])
    seconds = sum(measure_command(directory, "nbgrader", *command)[0] for command in commands)
    rows = _read_rows(directory / "grades.csv")
    return seconds, {r["student_id"]: float(r["score"]) for r in rows if r["assignment"] == name}


def _read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def compare_graders(kind: str, directory: Path, options: argparse.Namespace) -> None:
    count, course = options.students, directory / "course"
    ids = [f"s{number:03}" for number in range(1, count + 1)]
    name, notebooks = {"ours": make_typed_course, "ordinary": make_ordinary_course}[kind](
        course, ids, options
    )
    for id_, notebook in notebooks:
        (submitted := course / "submitted" / id_ / name).mkdir(parents=True)
        nbformat.write(nbformat.from_dict(notebook), submitted / f"{name}.ipynb")
    graded = shutil.copytree(course, directory / "graded")
    seconds, memory = measure_command(graded, "autograder", "grade", name)
    rerun_seconds, _ = measure_command(graded, "autograder", "grade", name)
    print(f"{kind} ({name}), {count} students")
    student_ms = 1000 * seconds / count
    print(f"  riskclust grade   {seconds:7.1f} s  {student_ms:.0f} ms each, {memory:.0f} MB")
    print(f"  again, unchanged  {rerun_seconds:7.1f} s")

    sample = count if options.peer_sample is None else min(options.peer_sample, count)
    if not sample:
        return
    peer_seconds, scores = run_nbgrader(course, directory / "peer", name, ids[:sample])
    own_scores = {
        row["student"]: float(row["score"]) for row in _read_rows(graded / "grades" / f"{name}.csv")
    }
    if differing := [id_ for id_ in ids[:sample] if abs(own_scores[id_] - scores[id_]) > 1e-3]:
        sys.exit(f"The graders disagree about {', '.join(differing)}.")
    method = "measured in full"
    if sample < count:  # time one student too, so that start-up is counted only once
        single_seconds, _ = run_nbgrader(course, directory / "alone", name, ids[:1])
        peer_seconds += (peer_seconds - single_seconds) / (sample - 1) * (count - sample)
        method = f"estimated from {sample} students"
    print(f"  nbgrader          {peer_seconds:7.1f} s  {method}; the marks agree")
    print(f"  {peer_seconds / seconds:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--peer-sample", type=int, help="time nbgrader on so many; 0 for none")
    parser.add_argument("--course", choices=["ours", "ordinary"], help="by default, both")
    parser.add_argument("--assignment", default="risk-profiles")
    parser.add_argument("--per-student", action="store_true")
    options = parser.parse_args()
    if options.peer_sample == 1:
        parser.error("--peer-sample needs at least 2 students, to tell start-up from the rest")
    for kind in [options.course] if options.course else ["ours", "ordinary"]:
        with tempfile.TemporaryDirectory() as directory:
            compare_graders(kind, Path(directory), options)


if __name__ == "__main__":
    main()
