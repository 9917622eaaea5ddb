"""The public site as static files: whatever a visitor who is not logged in can reach from the home page."""

import hashlib
import html
import posixpath
import re
import shutil
from base64 import b64encode
from collections import deque
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.contrib.staticfiles import finders
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.test import RequestFactory
from django.urls import Resolver404, resolve
from django.utils import timezone
from django.utils.text import slugify

from grading.problems import BadInput
from leaderboard.benchmarks import urls as downloads
from leaderboard.boards import urls as pages

# Pages escape "<" in all text, so this finds only real tags.
_ADDRESS = re.compile(r'(<(?:a|link|img|script)\b[^<>]*?) (href|src)="(/(?!/)[^"]*)"')
_PAGES = {pattern.name for pattern in pages.public} | {"page"}
_DOWNLOADS = {pattern.name for pattern in downloads.urlpatterns} - _PAGES


def write_archive(folder: Path, progress: Callable[[int, int], None] = lambda done, total: None) -> int:
    """Says how many files it wrote. Links are relative, so the folder works on any host, and with no server at all."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise BadInput(f"{folder} is not empty. Name a new folder, so that no page of an earlier archive stays.")
        return _Archive(folder).write(progress)
    except OSError as error:
        raise BadInput(f"The archive cannot be written to {folder}: {error.strerror}.") from None


class _Archive:
    def __init__(self, folder: Path) -> None:
        self.folder, self.began = folder, timezone.now()
        self.names: dict[str, str | None] = {}
        self.waiting: deque[tuple[str, str]] = deque()

    def write(self, progress: Callable[[int, int], None]) -> int:
        self._name_of(urlsplit("/"))
        while self.waiting:
            address, name = self.waiting.popleft()
            if (response := self._get(address)) is not None:
                is_page = name.endswith(".html")
                self._place(name).write_bytes(self._relinked(response.text, name) if is_page else response.content)
            progress(len(self.names) - len(self.waiting), len(self.names))
        return sum(path.is_file() for path in self.folder.rglob("*"))

    def _get(self, address: str) -> Any:
        request: Any = RequestFactory().get(address)
        request.user, request.archived_at = AnonymousUser(), self.began
        # A redirect to the log-in page asks for the host, and a made-up request has none that the site allows.
        request.get_host = lambda: "archive.invalid"
        match = resolve(request.path)
        try:
            return match.func(request, **match.kwargs)
        except (Http404, PermissionDenied):
            return None

    def _relinked(self, page: str, name: str) -> bytes:
        """A link to what needs a server, such as logging in, becomes plain text."""

        def relink(found: re.Match[str]) -> str:
            tag, attribute, address = found[1], found[2], urlsplit(html.unescape(found[3]))
            if (target := self._name_of(address)) is None:
                return tag
            if target.startswith("data:"):
                return f'{tag} {attribute}="{target}"' if attribute == "src" else tag
            relative = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{name}"))
            return f'{tag} {attribute}="{html.escape(relative + (address.fragment and f"#{address.fragment}"))}"'

        return _ADDRESS.sub(relink, page).encode()

    def _name_of(self, link: SplitResult) -> str | None:
        """The file that stands for an address, which is saved or queued when it is first met."""
        parameters = sorted((each for each in parse_qsl(link.query) if each != ("page", "1")), key=lambda each: each[0])
        query = urlencode(parameters)
        address = f"{link.path}?{query}"
        if address not in self.names:
            self.names[address] = self._take(link.path, query)
        return self.names[address]

    def _take(self, path: str, query: str) -> str | None:
        if path.startswith(settings.STATIC_URL):
            return self._copy_static(path)
        try:
            route = resolve(path).url_name
        except Resolver404:
            return None
        if route == "image":
            return self._save_image(path)
        if route in _DOWNLOADS:
            return self._save_download(path)
        if route not in _PAGES:
            return None
        stem, ending = posixpath.splitext(f"{path[1:]}index.html" if path.endswith("/") else path[1:])
        if query:
            words = slugify(re.sub("[=&+]", "-", query))[:60]
            stem += f"-{words}-{hashlib.sha256(query.encode()).hexdigest()[:10]}"
        self.waiting.append((f"{path}?{query}", stem + ending))
        return stem + ending

    def _copy_static(self, path: str) -> str | None:
        name = path.removeprefix(settings.STATIC_URL)
        if "/" in name or not (source := finders.find(name)) or not Path(source).is_file():
            return None
        shutil.copyfile(source, self._place(path[1:]))
        return path[1:]

    def _save_download(self, path: str) -> str | None:
        if (response := self._get(path)) is None or not response.streaming:
            return None
        name = path[1:] + "".join(Path(response.filename).suffixes[-1:])
        with closing(response.file_to_stream) as source, self._place(name).open("wb") as out:
            shutil.copyfileobj(source, out)
        return name

    def _save_image(self, path: str) -> str | None:
        """An SVG goes into its page. As a file, with no header to stop it, it could run script on its host."""
        if (response := self._get(path)) is None:
            return None
        with closing(response.file_to_stream) as source:
            if path.endswith(".svg"):
                return f"data:image/svg+xml;base64,{b64encode(source.read()).decode()}"
            self._place(path[1:]).write_bytes(source.read())
        return path[1:]

    def _place(self, name: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path
