"""Tests the resource limits at small sizes, and the isolation of concurrent kernels."""

import base64
import contextlib
import marshal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from autograder.course.sandbox import sandboxes
from autograder.course.sandbox.availability import SandboxUnavailableError, require_confinement
from autograder.course.sandbox.limits import MB, Limits, is_timed_out
from autograder.course.sandbox.sandboxes import LandlockSandbox, UnconfinedSandbox
from tests.autograder.course.grading.helpers import needs_confinement

pytestmark = needs_confinement

SMALL_LIMITS = Limits(seconds=10, memory=400 * MB, disk=4 * MB, processes=8)


@pytest.fixture(scope="module")
def sandbox():
    with contextlib.closing(LandlockSandbox(SMALL_LIMITS, [])) as sandbox:
        sandbox.prepare_kernels()
        yield sandbox


def run_cell(session, source):
    return session.send_request({"do": "run_cell", "source": source})


def get_output(session, source):
    reply = run_cell(session, source)
    assert not reply.failed, reply.failure_message
    return "".join(text for _, text in reply.outputs).strip()


SHARED_MEMORY = """
import mmap, time
block = mmap.mmap(-1, 600 * 2**20)
for start in range(0, len(block), 4096): block[start] = 1
time.sleep(5)
"""
DELETED = """
import tempfile, time
files = [tempfile.TemporaryFile(buffering=0) for _ in range(8)]
for file in files: file.write(bytes(2**20))
time.sleep(5)
"""
THREADS = """
import threading, time
for _ in range(12): threading.Thread(target=time.sleep, args=[5]).start()
"""
UNREAPED = """
import os, time
for _ in range(12): os.fork() or os._exit(0); time.sleep(0.01)
"""


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("blocks = [bytes(50 * 2**20) for _ in range(20)]", "memory"),
        (SHARED_MEMORY, "memory"),
        ("for n in range(8): open(f'{n}', 'wb').write(bytes(2**20))", "files"),
        ("for n in range(8): open(f'/tmp/{n}', 'wb').write(bytes(2**20))", "files"),
        (DELETED, "files"),
        (
            "import os; os.mkdir('closed', 0o300); open('closed/big', 'wb').write(bytes(2**21))",
            "files",
        ),
        (THREADS, "processes"),
        (UNREAPED, "processes"),
        ("import subprocess\n[subprocess.Popen(['sleep', '5']) for _ in range(12)]", "processes"),
    ],
    ids=[
        "heap",
        "shared memory",
        "directory",
        "tmp",
        "deleted",
        "closed",
        "threads",
        "unreaped",
        "processes",
    ],
)
def test_exceeded_limit_stops_the_cell(sandbox, code, cause):
    with sandbox.open_session({}, [], []) as session:
        reply = run_cell(session, code)
    assert cause in reply.stop_message
    assert reply.is_kernel_lost


def test_concurrent_kernels_are_isolated(sandbox):
    claim = """
import os, subprocess
for path in ("mine", "/tmp/mine"): open(path, "x").close()
sleepers = [subprocess.Popen(["sleep", "5"]) for _ in range(5)]
print(os.getpid(), os.getcwd())
"""
    with sandbox.open_session({}, [], []) as one, sandbox.open_session({}, [], []) as other:
        pid, directory = get_output(one, claim).split()
        get_output(other, claim)
        assert run_cell(other, f"os.kill({pid}, 9)").error == "ProcessLookupError"
        for path in (f"{directory}/mine", f"/proc/{pid}/mem", f"/proc/{pid}/cwd/mine"):
            assert run_cell(other, f"open({path!r})").error == "PermissionError"
        assert get_output(one, "sleepers[0].terminate(); sleepers[0].wait()") == "-15"


@pytest.mark.parametrize("killed", [False, True], ids=["hung up", "supervisor killed"])
def test_processes_and_files_are_removed_after_the_session(killed):
    detach = """
import os, time
if not os.fork():
    os.setsid(); os.fork() or time.sleep(60); os._exit(0)
os.wait(); print(os.getppid(), os.getcwd())
"""
    with (
        contextlib.closing(LandlockSandbox(SMALL_LIMITS, [])) as sandbox,
        sandbox.open_session({}, [], []) as session,
    ):
        pid, directory = get_output(session, detach).split()
        supervisor = psutil.Process(int(pid))
        descendants = supervisor.children(recursive=True)
        assert len(descendants) == 2
        if killed:
            supervisor.kill()
    assert not psutil.wait_procs(descendants, timeout=20 if killed else 0)[1]
    assert not Path(directory).exists()


@pytest.mark.parametrize(
    "code",
    [
        "from multiprocessing import Pool\nwith Pool(2) as pool: print(*pool.map(abs, [-3]))",
        "import multiprocessing; multiprocessing.Value('i', 3).value",
        "import multiprocessing as m, time; b = b'x' * 10**8; m.Pool(4); time.sleep(0.3); 3",
        "import asyncio; await asyncio.sleep(0, 3)",
        "!for n in 1 2 3 4 5 6 7 8 9; do echo 3 | cat | cat; done | sort -u",
        "!timeout 0.01 sleep 5; echo 3",
        "import sqlite3; sqlite3.connect('a.db').execute('create table t(x)'); 3",
        "import mimetypes, getpass, platform; mimetypes.init(); platform.platform(); 3",
        "import numpy as np; np.save('/tmp/a', 3); print(np.load('/tmp/a.npy'))",
        "import os, shutil; os.makedirs('/tmp/a/b'); shutil.copytree('/tmp/a', 'c'); 3",
        "from pathlib import Path; Path('abc').touch(); len(next(Path().iterdir()).name)",
    ],
)
def test_ordinary_code_works(sandbox, code):
    with sandbox.open_session({}, [], []) as session:
        assert get_output(session, code) == "3"


def test_warning_is_not_instructor_stderr(sandbox):
    warn = "exec(compile('import warnings; warnings.warn(\"old\")', 'library', 'exec'))"
    code = base64.b64encode(marshal.dumps((compile(warn, "test", "exec"), None))).decode()
    with sandbox.open_session({}, [], []) as session:
        reply = session.send_request({"do": "run_instructor_cell", "code": code, "defines": []})
    assert "UserWarning: old" in reply.outputs[0][1]
    assert not reply.instructor_stderr


@pytest.mark.parametrize(
    ("line", "error"), [("1 / 0", "ZeroDivisionError"), ("1 2", "SyntaxError")]
)
def test_error_caught_by_a_magic_is_reported(sandbox, line, error):
    with sandbox.open_session({}, [], []) as session:
        assert run_cell(session, f"%%capture\n{line}").error == error


def test_kernel_has_no_state_from_an_earlier_kernel(sandbox):
    search = """
import linecache
print("leftover" in globals(), "left" + "over =" in str(linecache.cache))
"""
    with sandbox.open_session({}, [], []) as session:
        run_cell(session, "leftover = 1")
        assert get_output(session, search) == "True True"
    with sandbox.open_session({}, [], []) as session:
        assert get_output(session, search) == "False False"


def test_the_kernel_has_no_privileges(sandbox):
    with sandbox.open_session({}, [], []) as session:
        status = get_output(session, "print(open('/proc/self/status').read())")
    assert "CapPrm:\t0000000000000000" in status
    assert "NoNewPrivs:\t1" in status


@pytest.mark.parametrize("line", [b'{"number": 5}\n', b"[1]\n", b"\xff\n"])
def test_forged_reply_is_rejected(sandbox, line):
    write = f"import sys, time\nf = sys._getframe()\nwhile 'channel' not in f.f_locals: f = f.f_back\nf.f_locals['channel'].send({line!r})\ntime.sleep(1)"  # noqa: E501
    with sandbox.open_session({}, [], []) as session:
        reply = run_cell(session, write)
    assert (reply.is_kernel_lost, reply.number) == (True, None)


def test_large_kmeans_works_inside():
    fit = """
import numpy as np, sys, riskclust as rc
rows = np.random.default_rng(0).normal(size=(200_000, 2)); rows[:50_000] += 50
print(sorted(rc.kmeans(rows, 2).sizes.tolist()), "numba" in sys.modules)
"""
    with (
        contextlib.closing(LandlockSandbox(Limits(120), [])) as sandbox,
        sandbox.open_session({}, [], []) as session,
    ):
        assert get_output(session, fit) == "[50000, 150000] True"


DENY_SYSCALL_SCRIPT = """
import errno, runpy, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.EPERM), {call!r})
rules.load()
runpy.run_module("autograder.course.sandbox.linux.fork_server", run_name="__main__")
"""


@pytest.mark.parametrize(
    "call",
    [
        "seccomp",
        *(
            pytest.param(call, marks=pytest.mark.thorough)
            for call in ("landlock_add_rule", "landlock_restrict_self", "ptrace", "capset")
        ),
    ],
)
def test_failed_confinement_syscall_makes_the_sandbox_unavailable(monkeypatch, call):
    server = [sys.executable, "-P", "-c", DENY_SYSCALL_SCRIPT.format(call=call)]
    monkeypatch.setattr(
        sandboxes, "_build_python_command", lambda _, *arguments: [*server, *arguments]
    )
    with (
        contextlib.closing(LandlockSandbox(SMALL_LIMITS, [])) as sandbox,
        pytest.raises(
            SandboxUnavailableError, match=r"failed: Operation not permitted.*--unconfined"
        ),
    ):
        sandbox.prepare_kernels()


def test_unavailable_sandbox_reports_the_reason_and_starts_no_process(monkeypatch):
    require_confinement()
    monkeypatch.setenv("RISKCLUST_CANNOT_CONFINE", "a trial")
    monkeypatch.delattr(subprocess, "Popen")
    with pytest.raises(SandboxUnavailableError) as raised:
        LandlockSandbox(SMALL_LIMITS, [])
    assert raised.value.reason == "a trial"


@pytest.mark.parametrize(
    ("elapsed", "cpu_seconds", "expected"),
    [
        (29, 29, False),
        (29, 58, False),
        (30, 30, True),
        (30, 0, True),
        (60, 29, False),
        (300, 29, True),
    ],
)
def test_timeout_counts_cpu_time_unless_the_code_is_idle(elapsed, cpu_seconds, expected):
    assert is_timed_out(30, elapsed, cpu_seconds) == expected


PARTIAL_CPU_USE = """
import time
start = time.process_time()
while time.process_time() < start + 0.5: pass
time.sleep(1.2); 3
"""


def test_unconfined_kernel_has_a_clean_environment_and_a_timeout(monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "hush")
    with UnconfinedSandbox(Limits(0.6), []).open_session({}, [], []) as session:
        assert get_output(session, PARTIAL_CPU_USE) == "3"
        assert get_output(session, "import os; print(os.environ.get('COURSE_TOKEN'))") == "None"
        assert "time limit" in run_cell(session, "while True: pass").stop_message
