"""Builds the files for the site's explorers: the player and the recorded frames."""

import gzip
import json
from collections.abc import Mapping

from autograder.publish import render
from autograder.publish.lessons import Recording
from autograder.publish.typeset import typeset_pages


def build_player_files(explorers: Mapping[str, Mapping[str, Recording]]) -> dict[str, bytes]:
    """Return file contents by path. `explorers` holds recordings by lesson name and cell id."""
    recordings = {
        f"explorers/{lesson}-{cell}.bin": recording
        for lesson, by_cell in explorers.items()
        for cell, recording in by_cell.items()
    }
    frame_html = typeset_pages(
        {
            f"{path} at {setting}": render.render_markdown(frame["text"])
            for path, recording in recordings.items()
            for setting, frame in recording["frames"].items()
        }
    )
    files = {
        f"explorers/{name}": render.read_static(name).encode()
        for name in ("player.js", "player.css")
    }
    for path, recording in recordings.items():
        # Store by column, because gzip only finds repeats within a short window.
        frames = recording["frames"]
        columns = {
            part: {setting: frame[part] for setting, frame in frames.items()}
            for part in ("svg", "alt", "buttons")
        }
        columns["html"] = {setting: frame_html[f"{path} at {setting}"] for setting in frames}
        # The player decompresses it, so it is small on any host and in the browser's cache.
        files[path] = gzip.compress(json.dumps({**recording, "frames": columns}).encode(), mtime=0)
    return files
