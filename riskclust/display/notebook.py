"""IPython hooks for a notebook that a non-programmer runs on a file of their own."""

import re
import traceback
import warnings
from types import TracebackType
from typing import Any

from riskclust.display import show
from riskclust.errors import TableWarning

# Windows' "Copy as path" adds quotation marks of its own, and a word processor curls them.
_STRING = re.compile(r"""(?P<raw>[rR]?)(?:['"“”]*["“”](?P<a>[^"“”]+)["“”]+'?|'(?P<b>[^']+)')""")
_UNQUOTED = re.compile(r"""[^"“”'#]*(\\[^"“”#]*|\.(csv|txt|xls[xm]?))""", re.IGNORECASE)
_show_warning_on_stderr = warnings.showwarning


def enable_plain_messages() -> None:
    """Display the library's errors without tracebacks, and its table warnings as ordinary text.

    A path assigned to `FILE` is also read literally, so that backslashes need no escaping.
    Outside IPython, this does nothing.

    Examples
    --------
    >>> from riskclust.display import notebook
    >>> notebook.enable_plain_messages()
    """
    from IPython import get_ipython

    if (shell := get_ipython()) is None:
        return
    if quote_file_path not in shell.input_transformers_cleanup:
        shell.input_transformers_cleanup.append(quote_file_path)
    shell.set_custom_exc((ValueError, OSError), _show_error)
    warnings.simplefilter("always", TableWarning)
    warnings.showwarning = _show_warning


def quote_file_path(lines: list[str]) -> list[str]:
    """Rewrite each `FILE = ...` line so that a pasted path is a valid string literal."""
    return [re.sub(r"^(FILE\s*=\s*)(.*\S)", _quote_value, line) for line in lines]


def _quote_value(assignment: re.Match[str]) -> str:
    target, value = assignment.groups()
    if not re.match(r"""[rR]?['"“]|[\w.]+\(""", value) and _UNQUOTED.fullmatch(value):
        return target + repr(value)
    return target + _STRING.sub(_quote_string, value)


def _quote_string(string: re.Match[str]) -> str:
    text = string["a"] or string["b"]
    if not string["raw"] and "\\" not in text.replace("\\\\", ""):  # already escaped
        text = text.replace("\\\\", "\\")
    return repr(text)


def _show_error(
    shell: Any,
    error_type: type,
    error: Exception,
    stack: TracebackType,
    tb_offset: int | None = None,
) -> None:
    """Display `error`, without its traceback if riskclust raised it."""
    *_, (frame, _) = traceback.walk_tb(stack)
    if frame.f_globals.get("__name__", "").startswith("riskclust."):
        message = "\n".join([str(error), *getattr(error, "__notes__", ())])
        vars(error)["_render_traceback_"] = lambda: [message]  # IPython's hook
    shell.showtraceback((error_type, error, stack), tb_offset=tb_offset)


def _show_warning(
    message: Warning | str, category: type[Warning], *args: Any, **kwargs: Any
) -> None:
    from IPython.display import display

    if issubclass(category, TableWarning):
        display(show.Text(f"**Note:** {show.escape(message)}"))
    else:
        _show_warning_on_stderr(message, category, *args, **kwargs)
