"""A progress bar that appears only when a loop runs long."""

import io
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import Any

DELAY_SECONDS = 2.0  # seconds
_thread_state = threading.local()


def track_progress[Item](
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterator[Item]:
    """Yield `items`, showing a progress bar once the loop has run for DELAY_SECONDS.

    Only the outermost loop of a thread gets a bar. TQDM_DISABLE=1 disables all bars.
    """
    if getattr(_thread_state, "loop", False):
        yield from items
        return
    total = total or length_hint(items) or None
    remaining = iter(items)
    start_time = time.monotonic()
    _thread_state.loop = True
    try:
        for done_count, item in enumerate(remaining, start=1):
            yield item
            if time.monotonic() - start_time > DELAY_SECONDS and done_count != total:
                from tqdm import tqdm

                stream = _CellOutput() if _is_in_notebook() else sys.stderr
                yield from tqdm(remaining, description, total, False, stream, initial=done_count)
    finally:
        _thread_state.loop = False


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _CellOutput(io.TextIOBase):
    """A stream to one erasable line under a cell. Erased stderr would leave a pink box."""

    encoding = "utf-8"
    _handle: Any = None

    def write(self, text: str) -> int:
        from IPython.display import display

        bundle = {"text/plain": text.strip()} if text.strip() else {}
        if self._handle:
            self._handle.update(bundle, raw=True)
        elif bundle:
            self._handle = display(bundle, raw=True, display_id=True)
        return len(text)
