"""IPython without a front end: magics, `display` and plots work, and their output is captured."""

import base64
import io
import subprocess
import sys
import tempfile
import traceback
import warnings
from typing import Any

from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.course.sandbox.cells import STUDENT_FILE
from autograder.course.sandbox.limits import MAX_CELL_IMAGE_LENGTH, MAX_CELL_TEXT_LENGTH

TRUNCATION_NOTICE = "\n[The rest of the output is left out.]\n"
_WARNINGS_FILE = warnings.formatwarning.__code__.co_filename  # differs from `warnings.__file__`


class OutputCapture:
    """One cell's output, up to the limits, as [kind, content] pairs."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.outputs: list[list[str]] = []
        self.instructor_stderr = ""  # what the instructor's own code wrote to stderr
        self.error: BaseException | None = None  # an error that a magic caught and displayed
        self.remaining_text_length = MAX_CELL_TEXT_LENGTH
        self._remaining_image_length = MAX_CELL_IMAGE_LENGTH

    def append_text(self, kind: str, text: str) -> None:
        if self.remaining_text_length < 0 or not text:
            return
        remaining = self.remaining_text_length
        retained = text if len(text) <= remaining else text[:remaining] + TRUNCATION_NOTICE
        self.remaining_text_length -= len(text)
        if self.outputs and self.outputs[-1][0] == kind:
            self.outputs[-1][1] += retained
        else:
            self.outputs.append([kind, retained])

    def append_display_data(self, data: dict[str, Any]) -> None:
        image = data.get("image/png")
        if isinstance(image, bytes):
            image = base64.b64encode(image).decode()
        if isinstance(image, str) and len(image) <= self._remaining_image_length:
            self._remaining_image_length -= len(image)
            self.outputs.append(["image", image])
        else:
            self.append_text("stdout", f"{data.get('text/plain', '')}\n")


class Stream(io.TextIOBase):
    """A replacement for stdout or stderr that writes to an `OutputCapture`."""

    encoding = "utf-8"

    def __init__(self, capture: OutputCapture, kind: str, descriptor: int) -> None:
        self._capture, self._kind, self._descriptor = capture, kind, descriptor

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if (
            self._kind == "stderr"
            and not self._capture.instructor_stderr.strip()
            and not _is_student_output()
        ):
            self._capture.instructor_stderr = text[:500]
        self._capture.append_text(self._kind, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        """Stay open, for later cells."""


def _is_student_output() -> bool:
    """Return whether the current write comes from student code or from a warning."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
    return any(name.startswith(STUDENT_FILE) or name == _WARNINGS_FILE for name in files)


class _Publisher(DisplayPublisher):
    """Sends the output of `display` to the capture."""

    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        Shell.capture.append_display_data(data)

    def clear_output(self, wait: bool = False) -> None:
        """Do nothing, so that captured output is retained."""


class Shell(InteractiveShell):
    """The single IPython shell of a kernel's process.

    `grading/environment.py` matches this class's name in the message of an `AttributeError`.
    """

    capture = OutputCapture()

    @classmethod
    def start(cls) -> Shell:
        config = Config()
        config.InteractiveShell.display_page = True  # a pager would wait for a key
        config.HistoryManager.enabled = False
        config.DisplayFormatter.active_types = ["text/plain", "image/png"]
        shell = cls.instance(config=config, display_pub_class=_Publisher, colors="nocolor")
        shell.db = {}  # `%cd` writes to it, and a confined kernel cannot write to IPython's profile
        return shell

    def display_value(self, value: object) -> None:
        if value is not None:
            assert self.display_formatter
            self.user_ns["_"] = value
            self.capture.append_display_data(self.display_formatter.format(value)[0])

    def enable_gui(self, gui: str | None = None) -> None:
        """Do nothing: there is no display."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        error = exc_tuple[1] if exc_tuple else sys.exception()
        if isinstance(error, UsageError):
            self.show_usage_error(error)
        else:
            self.capture.error = error

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def ask_exit(self) -> None:
        raise SystemExit

    def system(self, cmd: str) -> None:
        # Use a file: reading a pipe would block on the command's background processes.
        with tempfile.TemporaryFile() as output:
            command = self.var_expand(cmd, depth=1)
            process = subprocess.run(command, shell=True, stdout=output, stderr=output)
            output.seek(0)
            print(output.read(MAX_CELL_TEXT_LENGTH + 1).decode(errors="replace"), end="")
        self.user_ns["_exit_code"] = process.returncode
