"""Launching JupyterLab for a learner, without changing the user's own Jupyter settings."""

import socket
import webbrowser
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import nbformat
import zmq
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_core.paths import jupyter_runtime_dir
from jupyter_server.serverapp import list_running_servers
from jupyterlab.labapp import LabApp
from nbformat.sign import NotebookNotary

from autograder.study.study_directory import METADATA_DIRECTORY

_SETTINGS_DIRECTORY = Path(__file__).parent / "assets" / "lab"
_MAX_MESSAGE_BYTES = 100_000_000  # fits the largest progress file in base64
_WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


class SingleKernelSpecManager(KernelSpecManager):
    """Offers only the running interpreter as a kernel, whatever others are installed."""

    def _kernel_dirs_default(self) -> list[str]:
        return []

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        spec = super().get_kernel_spec(kernel_name)
        spec.argv = [*spec.argv, "--InteractiveShell.xmode=Minimal"]  # an error in one line
        return spec


def strip_widget_outputs(model: dict[str, Any], **_: object) -> None:
    """Remove widget views that have a static fallback, before a notebook `model` is saved.

    A saved widget view would reopen as "model not found".
    """
    if model.get("type") == "notebook":
        for cell in model["content"]["cells"]:
            for output in cell.get("outputs", []):
                if set(output.get("data", ())) - {_WIDGET_MIME_TYPE, "text/plain"}:
                    output["data"].pop(_WIDGET_MIME_TYPE, None)


def trust_notebooks(paths: Iterable[Path]) -> None:
    """Sign the newly copied notebooks at `paths`, so that JupyterLab does not sanitize outputs."""
    notary = NotebookNotary()
    for path in paths:
        notary.sign(nbformat.read(path, as_version=4))
    notary.store.close()


def open_running_server(study_directory: Path) -> str | None:
    """Open the JupyterLab that already serves `study_directory`, and return its URL or None."""
    for server in list_running_servers():
        if Path(server["root_dir"]) == study_directory and _is_listening(server):
            # Jupyter's own page signs the browser in, and keeps the token off any command line.
            page = Path(jupyter_runtime_dir()) / f"jpserver-{server['pid']}-open.html"
            webbrowser.open(page.absolute().as_uri())
            return f"{server['url']}lab?{urlencode({'token': server['token']})}"
    return None


def _is_listening(server: dict[str, Any]) -> bool:
    """Probe the port: after a crash, the server's info file remains and its PID may be reused."""
    try:
        socket.create_connection((server["hostname"], server["port"]), timeout=2).close()
    except OSError:
        return False
    return True


def run_jupyterlab(study_directory: Path) -> None:
    """Run JupyterLab in `study_directory` until it is stopped, restoring its last workspace."""
    options = {
        "ServerApp.root_dir": study_directory,
        "ServerApp.kernel_spec_manager_class": f"{__name__}.SingleKernelSpecManager",
        "ServerApp.allow_root": True,  # in a container, there is no other user
        "ServerApp.log_level": "ERROR",  # the URL is still printed
        "ServerApp.tornado_settings": {"websocket_max_message_size": _MAX_MESSAGE_BYTES},
        "MappingKernelManager.transport_encryption": "auto" if zmq.has("curve") else "disabled",
        "ContentsManager.pre_save_hook": f"{__name__}.strip_widget_outputs",
        "LabApp.extra_labextensions_path": _SETTINGS_DIRECTORY / "extensions",
        "LabApp.app_settings_dir": _SETTINGS_DIRECTORY,
        "LabApp.workspaces_dir": study_directory / METADATA_DIRECTORY / "workspaces",
        "LabApp.extension_manager": "readonly",
    }
    LabApp.load_other_extensions = False  # such as the instructor's nbgrader extensions
    LabApp.launch_instance([f"--{name}={value}" for name, value in options.items()])
