"""Runs `python -m autograder` repeatedly in one subprocess, so that its imports are paid for once.

Nothing here imports the package, so the tests that use it are independent of its internal names.
"""

import csv
import io
import json
import os
import runpy
import subprocess
import sys
import tarfile
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

FIXTURE_DIRECTORY = Path(__file__).parent
SOURCE_DIRECTORY = FIXTURE_DIRECTORY.parents[1]


@contextmanager
def start_runner(source_directory=SOURCE_DIRECTORY):
    """Yield `run(course_directory, *arguments, **environment)`, which returns the output."""
    variables = {"PYTHONPATH": str(source_directory), "PYTHONUTF8": "1", "RISKCLUST_MARKER": "ana"}
    variables["PYTHONHASHSEED"] = "0"  # so that two runs list a set in the same order
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-P", __file__]
    with subprocess.Popen(command, env=os.environ | variables, **pipes) as child:

        def run(course_directory, *arguments, **environment):
            request = [str(course_directory), list(map(str, arguments)), environment]
            print(json.dumps(request), file=child.stdin, flush=True)
            exit_code, output = json.loads(child.stdout.readline())
            assert not exit_code, f"riskclust {arguments} exited with {exit_code}:\n{output}"
            return output

        yield run


def extract_course(archive_name, course_directory):
    with tarfile.open(FIXTURE_DIRECTORY / archive_name) as archive:
        archive.extractall(course_directory, filter="data")
    return course_directory


def read_table(course_directory, name):
    """Return the rows of grades/NAME.csv by student."""
    with (course_directory / f"grades/{name}.csv").open(encoding="utf-8-sig") as file:
        return {row.pop("student"): row for row in csv.DictReader(file)}


def read_upload(course_directory, name):
    """Return the lines of grades/NAME-upload.csv, or None if it does not exist."""
    path = course_directory / f"grades/{name}-upload.csv"
    return path.read_text(encoding="utf-8").splitlines() if path.exists() else None


def serve_requests():
    # Move the pipes off descriptors 0 and 1, which the commands' own subprocesses inherit.
    with os.fdopen(os.dup(0)) as requests, os.fdopen(os.dup(1), "w") as responses:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        for request in requests:
            course_directory, sys.argv[1:], environment = json.loads(request)
            output, exit_code = io.StringIO(), 0
            with (
                chdir(course_directory),
                patch.dict(os.environ, environment),
                redirect_stdout(output),
                redirect_stderr(output),
            ):
                try:
                    runpy.run_module("autograder", run_name="__main__")
                except SystemExit as error:
                    exit_code = error.code
            print(json.dumps([exit_code, output.getvalue()]), file=responses, flush=True)


if __name__ == "__main__":
    serve_requests()
