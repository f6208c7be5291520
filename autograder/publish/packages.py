"""The pinned packages that pages need: downloaded once, verified, and read from a user cache."""

import base64
import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from riskclust.errors import UserError

FETCH_TIMEOUT_SECONDS = 600
MIN_NODE_VERSION = 26


@dataclass(frozen=True)
class Package:
    """One pinned archive, which is downloaded with its registry's own client."""

    name: str
    version: str
    sha512: str  # of the archive, in base64, as `npm view NAME@VERSION dist.integrity` prints it

    @property
    def archive_path(self) -> Path:
        raise NotImplementedError

    @staticmethod
    def get_client_command() -> list[str]:
        """Return the executable and options of the client for this kind of package."""
        raise NotImplementedError

    @staticmethod
    def build_download_command(packages: Iterable[Package]) -> list[str]:
        """Return the command, as a user would type it, that downloads `packages` to the cwd."""
        raise NotImplementedError

    def is_cached(self) -> bool:
        if not self.archive_path.exists():
            return False
        digest = hashlib.sha512(self.archive_path.read_bytes()).digest()
        return base64.b64encode(digest).decode() == self.sha512


class NpmPackage(Package):
    """An npm package of scripts, styles or fonts."""

    @property
    def archive_path(self) -> Path:
        name = self.name.removeprefix("@").replace("/", "-")
        return get_cache_directory() / "npm" / f"{name}-{self.version}.tgz"

    @staticmethod
    def get_client_command() -> list[str]:
        return [_find_program("npm"), "--ignore-scripts", "--fetch-retries=0"]

    @staticmethod
    def build_download_command(packages: Iterable[Package]) -> list[str]:
        return ["npm", "pack", *(f"{package.name}@{package.version}" for package in packages)]

    def read_bytes(self, path: str) -> bytes:
        return _read_archive(self)[f"package/{path}"]

    def read_text(self, path: str) -> str:
        return self.read_bytes(path).decode()

    @property
    def license_comment(self) -> str:
        """The license, as a comment to include in every CSS or JavaScript copy."""
        return f"/* {self.name} {self.version}\n{self.read_text('LICENSE')}*/\n"


@dataclass(frozen=True)
class Wheel(Package):
    """A Python library for Pyodide."""

    tags: str = "py3-none-any"

    @property
    def archive_path(self) -> Path:
        return get_cache_directory() / "wheels" / f"{self.name}-{self.version}-{self.tags}.whl"

    @staticmethod
    def get_client_command() -> list[str]:
        return [sys.executable, "-m", "pip", "--retries=0", "--disable-pip-version-check"]

    @staticmethod
    def build_download_command(packages: Iterable[Package]) -> list[str]:
        return [
            *("pip", "download", "--no-deps", "--only-binary=:all:", "--python-version=3.14"),
            *(f"--platform={platform}" for platform in (_WASM, "win32")),
            *(f"{package.name}=={package.version}" for package in packages),
        ]

    def open_archive(self) -> zipfile.ZipFile:
        fetch_packages([self])
        return zipfile.ZipFile(self.archive_path)


KATEX = NpmPackage(
    "katex",
    "0.19.16",
    "1FL+qnq698yAvZgxE5htfflJGMNPEMy5zmKxr0+tpRn5Xtbwg45bT2ezAMQ076h6oADmsWLdrAWIXQvoXbxxgw==",
)
REVEAL = NpmPackage(
    "reveal.js",
    "6.0.2",
    "JYIg5D9aoxoaLeb84O+OvAwsKWdIavVgEDScxtYEXFCT6t6TQrhNtSgogcjdCpdLsWglhJn3zyE3fUOwiH5KEg==",
)
SERIF = NpmPackage(
    "@fontsource-variable/source-serif-4",
    "5.3.2",
    "Ln8jJcT7PsLnzDs2t3VdebJxi6VLGaRdHSpeuKq5rAj3i4hBLloJtC66t087eMi3SolETmmXKEh8XsmdmLopAg==",
)
SANS = NpmPackage(
    "@fontsource-variable/source-sans-3",
    "5.3.2",
    "G1t3yt64PlbNXspYNxXe3chh/cv6K1gTOmV36MCaDkmfTyNOaUB7Aqhs/ceUlOxIDvn1rOpwV2eViE/ke+F+Gw==",
)
MATH = NpmPackage(
    "@fontsource/stix-two-math",
    "5.3.0",
    "negoeozw6VSXjZMozwKRSm/dhCQT62csZcuea9I8KYqPaZq/8KbbBBrA02ZHF7AyuR5mVML/p+q0bwFuSIf2GQ==",
)
PYODIDE = NpmPackage(
    "pyodide",
    "314.0.8",
    "74Wq1kXOC+CCEzAfxuRAO701nAcCMLjf8NrwvWpu8S41dVMXwXmLQ05dYB+F4e46AdnGo0oq7YHSVUpHsoarLQ==",
)
_WASM = "pyemscripten_2026_0_wasm32"
WHEELS = (
    Wheel(
        "jinja2",
        "3.1.6",
        "mn9A7cb5IJoqzSN5Pzy9YhPJTzYGQEjLi/brBPG9ssL+mRywn3f+ixPlzYXGGO8jVz55gTsv74masvKQzRKXeQ==",
    ),
    Wheel(
        "latex2mathml",
        "3.81.1",
        "8Egn+T5cpy7FBRtW6pjyB/nQp1OhhrttI7aAbEW9lAU0FE5otWfSIEQmLlOaQ+Vct0zdGds8asBBzScnW/dWWg==",
    ),
    Wheel(
        "markdown_it_py",
        "4.4.0",
        "3IjZloOzRXvue2BZXcV1tELc2ZjlbuEFWXTPBpE7tP01F1gcg4vGDbi2Ct405yKQ9CozfqFFrgg7ACgP+4xmNQ==",
    ),
    Wheel(  # it has no pure wheel; any other falls back on its own Python code
        "markupsafe",
        "3.0.4",
        "xV1ymAqeIO9B4i5lGxBhWkFnw/gFZlTogP1/eLaNcaCywViFchUerJdVire6reO48Mp+9MexBke1ML2GYG/xFw==",
        "cp314-cp314-win32",
    ),
    Wheel(
        "mdit_py_plugins",
        "0.8.0",
        "/bp6DYOwbF+0gObGKzqaYHnDIQob00JSXg1kySahSzt5KAMiqPMRZFMxJWutbvRIXs5pfq5XHwO6FYpLTJQH+g==",
    ),
    Wheel(
        "mdurl",
        "0.1.2",
        "OfJBkWLbtWY7k4L494FR7TYlLZSU+89QRkbs+mNjX7axskHLoAJCBv3Q47Pr3JVr4Q/Etne42+xmZ8VZ58YNIw==",
    ),
    Wheel(
        "mpmath",
        "1.3.0",
        "arqtryjWvvwffpTriwAbYeKvZ2Wb8r58o8dMnvfi4ChKJQkJ6nK3f2BZfHGFozFthAqBLGXxXvqSRJXcYh5Opw==",
    ),
    Wheel(
        "numpy",
        "2.6.0",
        "68ITROwuZ23oxw2NxQ14oA1FeC3JhFgJfdnUepLqeoRvghye2LdHGN9GmLp9Y+seaonlbI8rUK0J0DQehy+2Jw==",
        f"cp314-cp314-{_WASM}",
    ),
    Wheel(
        "sympy",
        "1.14.0",
        "MhyG9zXvGt4UQVyRAQt7BQrlxai0cqOqA8gytPX1UqEZHF1vv4ssVO/THOltlOvNHLlavNOgFCtTXJq9UwdNsg==",
    ),
)
PAGE_PACKAGES = (KATEX, REVEAL, SERIF, SANS)
SITE_PACKAGES = (*PAGE_PACKAGES, MATH, PYODIDE, *WHEELS)


def get_cache_directory() -> Path:
    return Path(os.environ.get("RISKCLUST_CACHE") or user_cache_path("riskclust"))


def _find_program(name: str) -> str:
    if program := shutil.which(name):
        return program
    raise _make_node_error(f"`{name}` was not found")


def find_node() -> str:
    """Return the path of `node`. Raise UserError if it is missing or below MIN_NODE_VERSION."""
    node = _find_program("node")
    version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout.strip()
    major = version.removeprefix("v").partition(".")[0]
    if not major.isdigit() or int(major) < MIN_NODE_VERSION:
        raise _make_node_error(f"{node} reports the version {version!r}")
    return node


def _make_node_error(cause: str) -> UserError:
    return UserError(
        f"Making pages needs Node.js {MIN_NODE_VERSION} or later, and {cause}. "
        "Install it from https://nodejs.org, or with conda (as `nodejs`)."
    )


def fetch_packages(packages: Iterable[Package] = PAGE_PACKAGES) -> None:
    """Download the `packages` that are not cached, so that later runs need no network."""
    missing: dict[type[Package], list[Package]] = {}
    for package in packages:
        if not package.is_cached():
            missing.setdefault(type(package), []).append(package)
    error_messages = [_download_packages(group) for group in missing.values()]
    if failures := [message for message in error_messages if message]:
        raise UserError(
            "Making pages needs a network once, to download what they are made with. "
            "Connect and try again, or use another machine.\n\n" + "\n\n".join(failures)
        )


def _download_packages(packages: list[Package]) -> str:
    """Download `packages` of one kind. Return "", or the error and the manual command."""
    manual_command = packages[0].build_download_command(packages)
    directory = packages[0].archive_path.parent
    command = [*packages[0].get_client_command(), *manual_command[1:]]
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=directory) as temp_directory:
        try:
            subprocess.run(
                command,
                cwd=temp_directory,
                check=True,
                capture_output=True,
                timeout=FETCH_TIMEOUT_SECONDS,
            )
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
            error_message = (error.stderr or b"").decode(errors="replace").strip()[-300:]
            return (
                f"{manual_command[0]} failed. {error_message}\nOn another machine, run "
                f"`{' '.join(manual_command)}` and put its files in {directory}"
            )
        for package in packages:
            if (download := Path(temp_directory, package.archive_path.name)).exists():
                download.replace(package.archive_path)
            if not package.is_cached():
                raise UserError(f"{package.archive_path} does not match its published checksum.")
    return ""


@cache
def _read_archive(package: NpmPackage) -> dict[str, bytes]:
    fetch_packages(PAGE_PACKAGES if package in PAGE_PACKAGES else [package])
    with tarfile.open(package.archive_path) as archive:
        return {
            entry.name: file.read() for entry in archive if (file := archive.extractfile(entry))
        }
