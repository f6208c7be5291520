"""Set riskclust up in `.venv` beside this file, then run it. Only Python is needed.

python run.py study         open the course in JupyterLab
python run.py test          run the tests; further arguments go to pytest
python run.py COMMAND ...   any other `riskclust` command
"""

import ast
import hashlib
import importlib.util
import os
import re
import signal
import subprocess
import sys
import venv
from pathlib import Path

# This comes first, since an older Python cannot evaluate the annotations below.
if sys.version_info < (3, 15):
    sys.exit(f"""\
riskclust needs Python 3.15 or later, and this is {sys.version.split()[0]}. Get it, then run again:

  macOS    Use the installer at https://www.python.org/downloads/
           python3.15 run.py study
  Windows  Use the Python install manager at https://www.python.org/downloads/
           py install 3.15
           py -3.15 run.py study
  Linux    Install your distribution's python3.15, with its venv module
           python3.15 run.py study

Or, on any of them, let uv (https://docs.astral.sh/uv/) download it:
           uv run --no-project --python 3.15 run.py study""")

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS_DIRECTORY = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS_DIRECTORY / ("python.exe" if os.name == "nt" else "python"))
INSTALL_STAMP = ENVIRONMENT / "installed.txt"
CONSTRAINTS_FILE = "constraints.txt"
FIRST_IMPORTS = [  # JupyterLab, its kernel, and a lesson; each line gets a process
    "autograder.cli, autograder.study.lab, nbconvert",
    "ipykernel.kernelapp, autograder.study.widget",
    "riskclust.display.plot.charts, riskclust.k_means.fitting",
    "autograder.bank, sympy",
]

# uv does not read pip's settings, so each is passed in the variables that uv does read.
UV_VARIABLES = {
    "index-url": ["UV_DEFAULT_INDEX"],
    "extra-index-url": ["UV_INDEX"],
    "find-links": ["UV_FIND_LINKS"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
}


def build_uv_environment(pip_config: str) -> dict[str, str]:
    """Return uv's environment variables for the settings in the output of `pip config list`."""
    lines = [line.partition("=") for line in pip_config.splitlines()]
    settings = {
        name.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # the last one wins
        for name, _, value in lines
        if name.startswith(section)
    }
    variables = {"UV_INDEX_STRATEGY": "unsafe-best-match", "UV_SYSTEM_CERTS": "1"}  # as pip does
    for name, value in settings.items():
        separator = "," if name == "find-links" else " "
        variables.update(dict.fromkeys(UV_VARIABLES.get(name, []), separator.join(value.split())))
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        variables["UV_OFFLINE"] = "1"
    return variables


def run_command(*command: str, **variables: str) -> bool:
    """Run `command` with the environment `variables` added, and return whether it succeeded."""
    return not subprocess.call(command, cwd=ROOT, env={**os.environ, **variables})


def start_silent_process(*command: str) -> subprocess.Popen[bytes]:
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    devnull = subprocess.DEVNULL
    return subprocess.Popen(command, cwd=ROOT, env=environment, stdout=devnull, stderr=devnull)


def has_current_environment() -> bool:
    """Return whether ENVIRONMENT was created by this interpreter's major and minor version."""
    config = ENVIRONMENT / "pyvenv.cfg"
    if not (config.exists() and Path(PYTHON).exists()):
        return False
    pattern = rf"(?m)^version(_info)? *= *{sys.version_info.major}\.{sys.version_info.minor}\b"
    return re.search(pattern, config.read_text(encoding="utf-8")) is not None


def install_packages(project: str) -> None:
    """Install the pinned versions with uv, which is quick, or failing that with pip."""
    has_pip = importlib.util.find_spec("pip") is not None  # borrowing it saves seconds
    if not has_current_environment() or not (has_pip or any(SCRIPTS_DIRECTORY.glob("pip*"))):
        venv.create(ENVIRONMENT, clear=True, with_pip=not has_pip, symlinks=os.name != "nt")
    pip = [sys.executable if has_pip else PYTHON, "-m", "pip", "--python", PYTHON]
    pip_install = [*pip, "install", "--disable-pip-version-check", "--no-compile"]
    pinned = ["--only-binary", ":all:", "--constraint", CONSTRAINTS_FILE]
    requirements = ["pip", "--editable", project]

    print("[1/3] Fetching the installer", flush=True)
    has_uv = run_command(*pip_install, "--quiet", *pinned, "uv")
    print("[2/3] Installing the packages", flush=True)
    if has_uv:
        config = subprocess.check_output([*pip, "config", "list"], text=True)
        uv_install = [PYTHON, "-m", "uv", "pip", "install", "--python", PYTHON]
        if run_command(
            *uv_install,
            *pinned,
            "-b",
            CONSTRAINTS_FILE,
            *requirements,
            **build_uv_environment(config),
        ):
            return
        print("uv failed, for the reason above. Trying pip, which is slower.", flush=True)
    if run_command(*pip_install, *pinned, *requirements):
        return
    print(f"The versions in {CONSTRAINTS_FILE} cannot be had here. Trying others.", flush=True)
    if not run_command(*pip_install, "--prefer-binary", *requirements):
        sys.exit("Set-up failed, for the reason above. It needs a network connection.")


def compile_packages(testing: bool) -> None:
    """Compile the modules that a lesson imports, and then the rest in the background."""
    print("[3/3] Preparing them for a quick start", flush=True)
    package_tests = r"site-packages.*[\\/]tests[\\/]"
    directories = [str(ROOT / "autograder"), str(ROOT / "riskclust"), str(ENVIRONMENT / "lib")]
    compile_all = [PYTHON, "-m", "compileall", "-x", package_tests, *directories]
    if testing:
        start_silent_process(*compile_all, "-j0").wait()
        return
    for process in [
        start_silent_process(PYTHON, "-c", f"import {names}") for names in FIRST_IMPORTS
    ]:
        process.wait()
    start_silent_process(*compile_all)


def ensure_environment(testing: bool) -> None:
    """Install, unless INSTALL_STAMP matches this directory, these requirements and this Python."""
    requirements = [(ROOT / name).read_bytes() for name in ("pyproject.toml", CONSTRAINTS_FILE)]
    digest = hashlib.sha256(b"".join([*requirements, os.fsencode(ROOT)])).hexdigest()
    project = ".[dev]" if testing else "."
    is_installed = INSTALL_STAMP.exists() and has_current_environment()
    stamp = INSTALL_STAMP.read_text(encoding="utf-8") if is_installed else ""
    if stamp in (f"{digest} {project}", f"{digest} .[dev]"):
        return
    print(f"Setting up in {ENVIRONMENT}. This is done once.", flush=True)
    INSTALL_STAMP.unlink(missing_ok=True)
    install_packages(project)
    compile_packages(testing)
    INSTALL_STAMP.write_text(f"{digest} {project}", encoding="utf-8")


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    try:
        ensure_environment(testing)
    except KeyboardInterrupt:
        sys.exit("Set-up was stopped. Run the same command to go on with it.")
    os.environ["PATH"] = os.pathsep.join([str(SCRIPTS_DIRECTORY), os.environ.get("PATH", "")])
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the program below to handle
    if testing:
        pytest = [PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4"]
        by_file = ["--dist=loadfile", "--no-loadscope-reorder"]  # the quickest files come last
        return subprocess.call([*pytest, *by_file, *arguments[1:]], cwd=ROOT)
    return subprocess.call([str(SCRIPTS_DIRECTORY / "riskclust"), *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
