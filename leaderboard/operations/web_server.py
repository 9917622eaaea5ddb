"""The embedded web server: waitress, with what a proxy would otherwise do for it.

waitress reads each request whole in one thread, and only then gives it to one of the threads that run the site.
"""

import re
import threading
from collections import defaultdict, deque
from collections.abc import Hashable
from typing import Any

from django import db
from django.conf import settings
from waitress import create_server
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer
from waitress.task import ThreadedTaskDispatcher
from waitress.utilities import BadRequest

from grading.limits import MIB
from leaderboard.boards.exports.formats import FORMATS
from leaderboard.operations.senders import sender_of
from leaderboard.web.crowding import AT_ONCE

THREADS = 8
CONNECTIONS = 300
"""Each may hold two open files, and a process is commonly allowed 1,024."""
MOST_WAITING = 50
ANONYMOUS_BYTES = 1_000_000
_EXPORT = re.compile(rf"/board\.({'|'.join(FORMATS)})\?|/board\?.*\blimit=\d{{4}}")


def listening(application: Any, host: str, port: int) -> Any:
    """A server whose `run` serves until the process is told to exit."""
    sockets: dict[int, Any] = {}
    limits = settings.LIMITS
    server = create_server(
        application,
        map=sockets,
        _dispatcher=_Lanes(),
        host=host,
        port=port,
        max_request_body_size=max(limits.bundle_bytes, limits.hosted_bytes, 2 * limits.dataset_bytes) + MIB,
        connection_limit=CONNECTIONS + 20,
        asyncore_use_poll=True,
        ident="",
        # Django's settings say which of a proxy's headers to believe.
        clear_untrusted_proxy_headers=False,
    )
    for each in sockets.values():
        if isinstance(each, BaseWSGIServer):
            each.channel_class = _Channel
    return server


class _Busy(BadRequest):
    code, reason = 503, "Service Unavailable"


class _NoSender(BadRequest):
    code, reason = 401, "Unauthorized"


class _Beginning(OverflowableBuffer):
    """Keeps enough of a body for the site to refuse it in its usual words."""

    def append(self, data: bytes) -> None:
        super().append(data[: ANONYMOUS_BYTES - len(self)])


class _Request(HTTPRequestParser):
    lane: Hashable = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if _EXPORT.search(f"{self.path}?{self.query}"):
            self.lane = "exports"
        is_large = self.chunked or self.content_length > ANONYMOUS_BYTES
        if self.body_rcv is None or not (is_large or "multipart" in self.headers.get("CONTENT_TYPE", "").lower()):
            return
        try:
            db.close_old_connections()
            sender = sender_of(self.headers.get("AUTHORIZATION", ""), self.headers.get("COOKIE", ""))
        except db.Error:
            if is_large:
                self._refuse(_Busy("The site's database does not answer just now."))
            return
        if sender is not None:
            self.lane = self.lane or sender
        elif self.content_length > settings.LIMITS.predictions_bytes:
            self._refuse(_NoSender("Log in, or send a valid API token."))
        elif is_large:
            # It is read to its end all the same: a browser that is cut off shows no answer.
            self.body_rcv.buf = _Beginning(self.adj.inbuf_overflow)
            if not self.chunked:
                self.headers["CONTENT_LENGTH"] = str(ANONYMOUS_BYTES)

    def _refuse(self, error: BadRequest) -> None:
        self.error, self.completed, self.expect_continue = error, True, False


class _Channel(HTTPChannel):
    """When connections run out, a new one takes the place of the one that has been silent longest."""

    parser_class = _Request

    def __init__(self, server: Any, *arguments: Any, **options: Any) -> None:
        others = [each for each in options["map"].values() if isinstance(each, _Channel)]
        if len(others) >= CONNECTIONS and (idle := [each for each in others if not each.requests]):
            min(idle, key=lambda each: each.last_activity).handle_close()
        super().__init__(server, *arguments, **options)

    def service(self) -> None:
        lane = self.requests[0].lane
        try:
            super().service()
        finally:
            self.server.task_dispatcher.leave(lane)


class _Lanes(ThreadedTaskDispatcher):
    """All exports share a few threads, and so do one user's uploads. Those that wait for them hold no thread."""

    def __init__(self) -> None:
        super().__init__()
        self._guard = threading.Lock()
        self._served: defaultdict[Hashable, int] = defaultdict(int)
        self._waiting: defaultdict[Hashable, deque[Any]] = defaultdict(deque)
        self.set_thread_count(THREADS)

    def add_task(self, task: Any) -> None:
        request = task.requests[0]
        with self._guard:
            if request.lane is None:
                pass
            elif self._served[request.lane] < AT_ONCE:
                self._served[request.lane] += 1
            elif len(self._waiting[request.lane]) < MOST_WAITING:
                self._waiting[request.lane].append(task)
                return
            else:
                request.lane, request.error = None, _Busy("Too many requests like this one wait. Try again soon.")
        super().add_task(task)

    def leave(self, lane: Hashable) -> None:
        with self._guard:
            if self._waiting.get(lane):
                super().add_task(self._waiting[lane].popleft())
            elif lane is not None:
                self._served[lane] -= 1
