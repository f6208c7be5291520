"""A minimal Jupyter server for the marking screen. It serves no kernel, terminal or file."""

import gc
import json
import logging
import secrets
import signal
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from tornado import netutil, web
from traitlets.config import Config

from autograder.review.screen import MarkingScreen
from autograder.study.screen import load_macros
from riskclust.errors import UserError

_ASSET_PACKAGES = {"screen": "autograder.study", "review": __package__, "input": __package__}
_HOST = "127.0.0.1"
_MIME_TYPES = {"js": "text/javascript", "css": "text/css"}
_RELOAD_TIMEOUT_SECONDS = 2  # a tab that has not reloaded by then has been closed
_CONTENT_SECURITY_POLICY = (  # page content can run no script and reach no other origin
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class ReviewServer(ServerApp):
    """Listens on the loopback interface only, and requires its token."""

    default_services = ("auth",)  # type: ignore[assignment]
    screen: MarkingScreen
    close_timers: dict[str, object]  # by window id; a reload of that window cancels its timer

    def load_config_file(self, *_: Any, **__: Any) -> None:
        """Ignore the user's configuration, which could expose the server or disable the token."""

    def write_server_info_file(self) -> None:
        """Write nothing, so that editors and `jupyter server list` do not offer this server."""

    def init_signal(self) -> None:
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), self._handle_signal)

    def _handle_signal(self, *_: object) -> None:
        self.io_loop.asyncio_loop.call_soon_threadsafe(self.stop)  # type: ignore[attr-defined]

    def write_stale_outputs(self) -> None:
        try:
            if self.screen.has_stale_outputs:
                self.screen.write_outputs()
        except (UserError, OSError) as error:
            self.log.error(
                "The files are not up to date. %s", self.screen.masker.mask_message(str(error))
            )


class _PageHandler(JupyterHandler):
    """Serves the empty page on GET, and the view for a message on POST."""

    @web.authenticated
    def get(self) -> None:
        title = self.settings["serverapp"].screen.service.title
        self.finish(
            str(load_macros("frame", __package__).render_document(title, self.xsrf_token.decode()))
        )

    @web.authenticated
    async def post(self) -> None:
        server: ReviewServer = self.settings["serverapp"]
        message = json.loads(self.request.body)
        window_id, timers = message.setdefault("window", ""), server.close_timers
        if message["action"] != "type" and window_id in timers:  # a last draft can follow "close"
            server.io_loop.remove_timeout(timers.pop(window_id))
        if message["action"] == "close":
            timers[window_id] = server.io_loop.call_later(
                _RELOAD_TIMEOUT_SECONDS, server.write_stale_outputs
            )
        await self.finish(server.screen.handle_message(message))
        if server.screen.is_finished:
            server.stop()


class _AssetHandler(JupyterHandler):
    """Serves a script or a style sheet."""

    @web.authenticated
    def get(self, name: str, extension: str) -> None:
        self.set_header("Content-Type", f"{_MIME_TYPES[extension]}; charset=utf-8")
        self.finish(
            files(_ASSET_PACKAGES[name]).joinpath(f"assets/{name}.{extension}").read_bytes()
        )


def check_port(port: int) -> None:
    """Raise UserError if `port` cannot be bound. Jupyter would only log that, and exit."""
    try:
        for listener in netutil.bind_sockets(port, _HOST):
            listener.close()
    except OSError as error:
        raise UserError(
            f"Port {port} cannot be used: {error.strerror}. "
            "Choose another, or leave out --port to get a free one."
        ) from error


def serve_screen(
    screen: MarkingScreen, announce: Callable[[str], None], launch: bool, port: int
) -> None:
    """Call `announce(url)`, and serve `screen` until Finish or Ctrl+C.

    If `launch` is true, open a browser. A `port` of 0 selects any free port.
    """
    token = secrets.token_hex(24)
    headers = {"Content-Security-Policy": _CONTENT_SECURITY_POLICY, "Cache-Control": "no-store"}
    server = ReviewServer.instance(
        config=Config(
            IdentityProvider={"token": token}, ContentsManager={"files_handler_class": None}
        ),
        ip=_HOST,
        port=port,
        port_retries=0,
        root_dir=str(screen.service.root),
        default_url="/review/",
        open_browser=launch,
        allow_root=True,  # in a container, there is no other user
        log_level=logging.ERROR,
        tornado_settings={"headers": headers},
    )
    server.screen, server.close_timers = screen, {}
    server.initialize([], find_extensions=False)
    routes = [
        ("/review/", _PageHandler),
        (r"/review/(screen|review|input)\.(js|css)", _AssetHandler),
    ]
    server.web_app.add_handlers(".*", routes)
    server.io_loop.add_callback(announce, f"{server.connection_url}review/?token={token}")
    # Exclude loaded results from garbage collection, so a full collection cannot delay a request.
    gc.freeze()
    server.start()
