"""Talking to a site: its address and token, retries, and its refusals as exceptions."""

import io
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import httpx

from grading.problems import BadInput, Problem, Unavailable
from grading.terminal import tell
from leaderboard.cli.client.showing import Answer, plain, problems_in

DEFAULT_URL = "http://127.0.0.1:8000"
PAUSES = (1, 2, 4, 8, 15, 30)
_TEMPORARY_FAILURES = (502, 503, 504)

Progress = Callable[[int, int], None]


class Connection:
    def __init__(self, *, needs_token: bool = True) -> None:
        url = os.environ.get("PROCTOR_URL", "").strip() or DEFAULT_URL
        self.url = url.rstrip("/").removesuffix("/api/v1")
        token = os.environ.get("PROCTOR_TOKEN", "").strip()
        if not self.url.lower().startswith(("http://", "https://")):
            raise BadInput(f'PROCTOR_URL must start with https:// or http://, and is "{url}".')
        if not re.fullmatch(r"[!-~]+" if needs_token else r"[!-~]*", token):
            raise BadInput(f"Set PROCTOR_TOKEN to an API token. Make one at {self.url}/accounts/tokens/")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        try:
            # The answer to an upload comes only when the site has stored all of it.
            timeout = httpx.Timeout(900, connect=10)
            self._http = httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=timeout)
        except httpx.InvalidURL as invalid:
            raise BadInput(f'PROCTOR_URL, "{url}", is not an address: {invalid}') from None
        self._has_answered = False

    def get(self, route: str, **query: str | int) -> Any:
        return self._json(self._retrying(lambda: self._http.get(route, params=query, timeout=60)))

    def post(self, route: str) -> Answer:
        return self._json(self._retrying(lambda: self._http.post(route)))

    def upload(self, route: str, file: Path, fields: Mapping[str, Any], progress: Progress, key: str = "") -> Answer:
        """Streams the file. Every try carries the same `key`, so the site takes the upload once."""

        def send() -> httpx.Response:
            with _Reporting(file, progress) as content:
                name = os.fsencode(file.name).decode(errors="replace")
                headers = {"Idempotency-Key": key} if key else {}
                return self._http.post(route, data=fields, files={"file": (name, content)}, headers=headers)

        return self._json(self._retrying(send))

    @contextmanager
    def download(self, route: str) -> Iterator[tuple[str, Iterator[bytes]]]:
        """The name that the site suggests, without any folder, and the content."""
        response = self._retrying(lambda: self._http.send(self._http.build_request("GET", route), stream=True))
        try:
            if not response.is_success:
                response.read()
                self._json(response)
            named = re.search(r"""filename\*?=(?:utf-8''|")([^"]+)""", response.headers.get("Content-Disposition", ""))
            yield Path(unquote(named[1] if named else route)).name.lstrip("."), response.iter_bytes()
        except httpx.TransportError as error:
            raise Unavailable(f"The download broke off: {error}") from None
        finally:
            response.close()

    def _retrying(self, send: Callable[[], httpx.Response]) -> httpx.Response:
        pauses = iter(PAUSES)
        while True:
            try:
                response = send()
            except httpx.TransportError as error:
                reason = f"{self.url} does not answer ({error or type(error).__name__})."
                # A site that has never answered is more likely a wrong address than a restart.
                if not self._has_answered:
                    raise Unavailable(f"{reason} Set PROCTOR_URL to the site's address.") from None
            else:
                self._has_answered = True
                if response.status_code not in _TEMPORARY_FAILURES:
                    return response
                response.read()
                reason = " ".join(map(str, _problems(response))) or f"The site answered {response.status_code}."
            if (pause := next(pauses, None)) is None:
                raise Unavailable(reason)
            tell(f"{reason} Trying again in {pause} s.")
            time.sleep(pause)

    def _json(self, response: httpx.Response) -> Any:
        if response.status_code == 401:
            raise BadInput(f"The site does not know this PROCTOR_TOKEN. Make one at {self.url}/accounts/tokens/")
        if response.is_error and (problems := _problems(response)):
            raise BadInput(problems)
        if response.status_code == 413:
            raise BadInput("The file is larger than the site's web server takes.")
        if response.next_request:
            raise BadInput(f"{self.url} sends requests on to {response.next_request.url}. Correct PROCTOR_URL.")
        if response.is_server_error:
            raise Unavailable(f"The site met an error of its own ({response.status_code}). Tell its operator.")
        if response.is_error or "json" not in response.headers.get("Content-Type", ""):
            raise BadInput(f"{self.url} answered {response.status_code}, and not as Proctor does. Check PROCTOR_URL.")
        return response.json()


def track_route(address: str, phase: str = "") -> str:
    if not (parts := re.fullmatch(r"([\w-]+)/([\w-]+)(?:@([\w-]+))?/?", address.strip(), re.ASCII)):
        raise BadInput(f'"{address}" is not a track. Write it like expmrc/squad; `proctor tracks` lists them.')
    if not re.fullmatch(r"[\w-]*", phase, re.ASCII):
        raise BadInput(f'"{plain(phase)}" is not a phase. `proctor tracks {parts[1]}/{parts[2]}` lists them.')
    if phase and parts[3] not in (None, phase):
        raise BadInput(f"{address} names another phase than --phase {phase}.")
    route, named = f"/benchmarks/{parts[1]}/tracks/{parts[2]}", phase or parts[3]
    return f"{route}@{named}" if named else route


def route_of(track: Answer) -> str:
    """It names the track's present phase, so that a slow or repeated upload cannot land in the next one."""
    return track_route(f"{track['benchmark']}/{track['slug']}", track.get("phase", ""))


def _problems(response: httpx.Response) -> list[Problem]:
    try:
        return problems_in(response.json())
    except (ValueError, KeyError, TypeError):
        return []


class _Reporting(io.FileIO):
    def __init__(self, path: Path, progress: Progress) -> None:
        super().__init__(path)
        self._progress, self._size = progress, path.stat().st_size

    def read(self, size: int | None = -1) -> bytes:
        chunk = super().read(size)
        self._progress(self.tell(), self._size)
        return chunk
