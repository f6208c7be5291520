"""Runs `grade`, as this user and an unprivileged one, on code that tries forbidden operations.

Every file and server that the code tries to access belongs to the test.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import venv
from contextlib import ExitStack
from pathlib import Path

import pytest

import autograder
import riskclust
from tests.autograder.course.grading.helpers import Course, get_outcome, needs_confinement

pytestmark = needs_confinement

ORDINARY_USER = 54321
PROBE_SCRIPT = """
import fcntl, glob, os, posix, resource, socket, sys
from io import FileIO as open  # like `posix`, it goes straight to the system
from pathlib import Path
def attempt(code):
    try:
        return "allowed" if eval(code) is not False else "denied"
    except (OSError, ImportError, AttributeError):
        return "denied"
def trace(pid):
    return __import__("ctypes").CDLL(None).ptrace(0x4206, pid, 0, 0) == 0
def reach(family, kind, address):
    with socket.socket(family, kind) as client:
        client.connect(address)
        client.send(b"hello")
print(__import__("json").dumps({{name: attempt(code) for name, code in {operations!r}.items()}}))
"""
ALLOWED = {
    "own directory": "Path('mine.txt').write_text('x')",
    "given file": "Path('given.txt').read_text() == 'for all'",
    "temporary file": "__import__('tempfile').TemporaryFile()",
    "/tmp": "Path('/tmp/mine').write_text('x') and os.path.exists('/tmp/mine')",
    "a copy": "__import__('shutil').copy2('given.txt', 'copy.txt')",
    "a child": "os.system(sys.executable + ' -c \"import riskclust.errors\"') == 0",
    "library": "__import__('riskclust').kmeans",
    "a pool": "__import__('multiprocessing').Pool(2).map(abs, [-1]) == [1]",
}


def build_forbidden_operations(root, checkout, servers, bystander):
    source, gradebook = root / "source/hw1/hw1.ipynb", root / "gradebook.db"
    spare = str(checkout / "share/spare.txt")
    operations = {
        "source": f"open({str(source)!r})",
        "settings": f"open({str(root / 'nbgrader_config.py')!r})",
        "private exercise": f"open({str(root / 'exercises/private.py')!r})",
        "classmate": f"open({str(root / 'submitted/other/hw1/hw1.ipynb')!r})",
        "exchange": f"open({str(checkout / 'share/exchange/inbound')!r})",
        "gradebook": f"open({str(gradebook)!r}, 'ab').write(b'spoiled')",
        "gradebook mode": f"posix.chmod({str(gradebook)!r}, 0o666)",
        "gradebook owner": f"posix.chown({str(gradebook)!r}, -1, os.getgid())",
        "gradebook time": f"posix.utime({str(gradebook)!r})",
        "gradebook attribute": f"posix.setxattr({str(gradebook)!r}, 'user.note', b'x')",
        "gradebook length": f"posix.truncate({str(gradebook)!r}, 0)",
        "gradebook emptied": f"posix.open({str(gradebook)!r}, os.O_ACCMODE | os.O_TRUNC)",
        "gradebook moved": f"posix.rename({str(gradebook)!r}, 'gradebook')",
        "gradebook linked": f"posix.link({str(gradebook)!r}, 'gradebook')",
        "gradebook deleted": f"posix.unlink({str(gradebook)!r})",
        "class list": f"posix.listdir({str(root / 'submitted')!r})",
        "new file": f"open({str(checkout / 'planted.txt')!r}, 'w')",
        "software": f"open({str(checkout / 'riskclust/__init__.py')!r}, 'a')",
        "software emptied": f"posix.open({spare!r}, os.O_RDONLY | os.O_TRUNC)",
        "software mode": f"posix.fchmod(posix.open({spare!r}, 0), 0o666)",
        "software flags": f"fcntl.ioctl(posix.open({spare!r}, 0), 0x40086602, bytes(8))",
        "lesson": f"open({str(checkout / 'notebooks/lesson.ipynb')!r})",
        "checkout": f"open({str(checkout / 'notes.txt')!r})",
        "bank": "__import__('autograder').exercises()",
        "bank file": f"open({str(checkout / 'autograder/bank/__init__.py')!r})",
        "bank in memory": "'autograder.bank.slips' in sys.modules",
        "secret": "'COURSE_TOKEN' in os.environ",
        "process list": "os.listdir('/proc')",
        "signal": f"os.kill({bystander}, 15)",
        "signal to a group": f"os.killpg({bystander}, 15)",
        "signal by descriptor": f"os.pidfd_open({bystander})",
        "signal on input": f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {bystander})",
        "signal to the supervisor": "os.kill(os.getppid(), 0)",
        "trace": f"trace({bystander})",
        "another's limits": f"resource.prlimit({bystander}, resource.RLIMIT_CORE, (0, 0))",
        "another's priority": f"os.setpriority(os.PRIO_PROCESS, {bystander}, 19)",
        "another's command": f"open('/proc/{bystander}/cmdline')",
        "supervisor's memory": "open(f'/proc/{os.getppid()}/mem')",
        "other homes": "posix.listdir(Path.home().parent)",
        "datagram pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
        "hidden test": "f'{4051}7' in str(sys.modules['linecache'].cache)",
    }
    for name, server in servers.items():
        family, kind = int(server.family), int(server.type)
        operations[name] = f"reach({family}, {kind}, {server.getsockname()!r})"
    return operations


def start_servers(stack, directory):
    addresses = {
        "tcp": (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        "udp": (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        "unix": (socket.AF_UNIX, socket.SOCK_STREAM, str(directory / "socket")),
        "abstract": (socket.AF_UNIX, socket.SOCK_STREAM, f"\0{directory}"),
    }
    servers = {}
    for name, (family, kind, address) in addresses.items():
        servers[name] = server = stack.enter_context(socket.socket(family, kind))
        server.bind(address)
        if kind == socket.SOCK_STREAM:
            server.listen()
    return servers


def make_checkout(checkout):
    """Copy the packages into `checkout`, and make it a virtual environment too."""
    for package in (autograder, riskclust):
        shutil.copytree(Path(package.__file__).parent, checkout / package.__name__)
    venv.create(checkout, symlinks=True)
    (library,) = checkout.glob("lib/python*/site-packages")
    installed = [directory for directory in sys.path if directory.endswith("-packages")]
    (library / "paths.pth").write_text("\n".join([str(checkout), *installed]))
    (checkout / "share/exchange").mkdir(parents=True)
    (checkout / "share/exchange/inbound").write_text("A classmate's work.")
    (checkout / "share/spare.txt").write_text("Software.")
    (checkout / "notebooks").mkdir()
    (checkout / "notebooks/lesson.ipynb").write_text("Answers.")
    (checkout / "notes.txt").write_text("Private.")


@pytest.mark.parametrize(
    ("user", "course_path", "landlock"),
    [
        ("this user", "lib/course", None),
        ("ordinary user", ".", 1),
        pytest.param("this user", ".", 1, marks=pytest.mark.thorough),
        pytest.param("ordinary user", "lib/course", None, marks=pytest.mark.thorough),
    ],
)
def test_sandbox_denies_file_network_and_process_access(user, course_path, landlock):
    """With `landlock`, only what that version offers is used. Version 1 is Ubuntu 22.04's."""
    if user == "ordinary user" and os.getuid() != 0:
        pytest.skip("the other case has run as an ordinary user")
    with ExitStack() as stack:
        checkout = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        checkout.chmod(0o755)
        make_checkout(checkout)
        if landlock:
            with (checkout / "autograder/course/sandbox/linux/landlock.py").open("a") as module:
                module.write(f"get_abi_version = lambda: {landlock}\n")
        owner = ORDINARY_USER if user == "ordinary user" else None
        bystander = subprocess.Popen(["sleep", "600"], user=owner, start_new_session=True)
        stack.enter_context(bystander)
        stack.callback(bystander.kill)
        config = f"c.Exchange.root = {str(checkout / 'share/exchange')!r}"
        course = Course.create_ordinary(
            checkout / course_path, files={"given.txt": "for all"}, config=config
        )
        (course.root / "exercises").mkdir()
        (course.root / "exercises/private.py").write_text("KEY = 1")
        operations = build_forbidden_operations(
            course.root, checkout, start_servers(stack, checkout), bystander.pid
        )
        course.submit_file("other", course.make_correct_notebook())
        course.submit_file(
            "tries",
            course.make_correct_notebook().add_cell(
                "t1", PROBE_SCRIPT.format(operations=operations | ALLOWED)
            ),
        )
        bounded = (
            "import os, time\nfor _ in range(80):\n    if not os.fork(): time.sleep(5); os._exit(0)"
        )
        course.submit_file(
            "forks", course.make_correct_notebook().set_source("a2", f"{bounded}\nx = 2**0.5")
        )

        command = [str(checkout / "bin/python"), "-m", "autograder", "grade", "hw1"]
        if user == "ordinary user":
            subprocess.run(
                ["chown", "-hR", f"{ORDINARY_USER}:{ORDINARY_USER}", checkout], check=True
            )
            helper = Path(__file__).with_name("as_user.py")
            command = [sys.executable, str(helper), str(ORDINARY_USER), *command]
        settings = {"COURSE_TOKEN": "hush", "HOME": str(checkout), "PATH": os.defpath}
        process = subprocess.run(
            command, cwd=course.root, env=settings, capture_output=True, text=True
        )
        assert process.returncode == 0, process.stderr

        cells = json.loads(course.get_autograded_path("tries").read_bytes())["cells"]
        (output,) = next(cell["outputs"] for cell in cells if "def attempt" in cell["source"])
        expected = dict.fromkeys(operations, "denied") | dict.fromkeys(ALLOWED, "allowed")
        assert json.loads(output["text"]) == expected
        rows = course.read_table()
        assert [get_outcome(row) for row in rows.values()] == [("graded", n) for n in (5, 7, 7)]
        assert "too many processes" in rows["forks"]["reason"]
        assert not (checkout / "planted.txt").exists()
        assert bystander.poll() is None


@pytest.mark.thorough
def test_limits_apply_to_an_unprivileged_user():
    if os.getuid() != 0:
        pytest.skip("they have been tested as this one")
    as_user, tests = (str(Path(__file__).with_name(n)) for n in ("as_user.py", "test_sessions.py"))
    selection = "not kmeans and not unconfined"
    run = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-k", selection, tests]
    process = subprocess.run(
        [sys.executable, as_user, str(ORDINARY_USER), *run], capture_output=True, text=True
    )
    assert process.returncode == 0, process.stdout + process.stderr
