"""The lessons' directory: inside the package in a wheel, and beside it in a checkout."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).resolve().parent
NOTEBOOKS = (
    _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "notebooks").is_dir() else _PACKAGE_DIRECTORY.parent
) / "notebooks"
