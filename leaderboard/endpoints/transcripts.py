"""A track's exchanges with endpoints, shared by all workers."""

from collections.abc import Collection
from typing import Any

from django.db.models import F
from django.utils import timezone

from grading.endpoints.client import Reply
from grading.endpoints.transcripts import Kept, Prompt, Transcript
from grading.reading.records import as_text
from leaderboard.endpoints.models import Exchange


class StoredTranscript(Transcript):
    """`owners` are fields of `Exchange`: its track, and perhaps its baseline."""

    def __init__(self, **owners: Any) -> None:
        self.owners = owners

    def get(self, keys: Collection[str]) -> dict[str, Kept]:
        rows = Exchange.objects.only("reply", "tries", "problem").in_bulk(list(keys))
        return {key: Kept(None if row.problem else row.reply, row.tries, row.problem) for key, row in rows.items()}

    def add(self, prompt: Prompt, reply: Reply) -> Kept:
        said = {"reply": reply.text, "problem": reply.problem, "updated_at": timezone.now()}
        about = {
            name: as_text(value) if isinstance(value, str) else list(map(as_text, value))
            for name, value in prompt.subject.items()
        }
        if not Exchange.objects.get_or_create(key=prompt.key, defaults=self.owners | about | said | {"tries": 1})[1]:
            Exchange.objects.filter(key=prompt.key).exclude(problem="").update(tries=F("tries") + 1, **said)
        return self.get([prompt.key])[prompt.key]
