"""What an endpoint has replied, kept so that nothing is paid for twice."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from grading.caches import cache_folder
from grading.endpoints.client import Messages, Reply
from grading.endpoints.models import Endpoint, digest
from grading.problems import Unavailable

TRIES = 3


@dataclass(frozen=True)
class Prompt:
    """`key` is 32 hex digits that cover all that can change the reply. `subject` is what it is about, for people."""

    key: str
    messages: Messages
    subject: Mapping[str, Any]


@dataclass(frozen=True)
class Kept:
    """`reply` is None while every try has failed."""

    reply: str | None = None
    tries: int = 0
    problem: str = ""

    @property
    def is_due(self) -> bool:
        return self.reply is None and self.tries < TRIES


class Transcript:
    """In memory. A subclass keeps it for longer."""

    def __init__(self) -> None:
        self._kept: dict[str, Kept] = {}

    def get(self, keys: Collection[str]) -> dict[str, Kept]:
        return {key: self._kept[key] for key in keys if key in self._kept}

    def add(self, prompt: Prompt, reply: Reply) -> Kept:
        """Count a try, and say what is kept now. The first sound reply stands."""
        kept = self._kept.get(prompt.key, Kept())
        if kept.reply is None:
            kept = self._kept[prompt.key] = Kept(None if reply.problem else reply.text, kept.tries + 1, reply.problem)
        return kept


class FileTranscript(Transcript):
    """The sound replies stay in the user's cache, so a command that is run again goes on where it stopped."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__()
        cache = cache_folder("replies")
        self.path = cache / f"{endpoint.name}-{digest(endpoint.url)[:8]}.jsonl"
        try:
            cache.mkdir(0o700, parents=True, exist_ok=True)
            self.path.touch(0o600)
            lines = self.path.read_bytes().splitlines()
        except OSError as error:
            raise Unavailable(f"Replies cannot be kept in {cache}: {error.strerror}. Set XDG_CACHE_HOME.") from None
        for line in lines:
            # A crash may have cut one short.
            with suppress(ValueError):
                row = json.loads(line)
                self._kept.setdefault(row["key"], Kept(row["reply"]))

    def add(self, prompt: Prompt, reply: Reply) -> Kept:
        if not reply.problem:
            with self.path.open("a") as file:
                file.write("\n" + json.dumps({"key": prompt.key, **prompt.subject, "reply": reply.text}))
        return super().add(prompt, reply)
