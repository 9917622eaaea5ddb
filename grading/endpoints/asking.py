"""Putting many prompts to a model, a few at a time, so that neither an outage nor one bad prompt loses anything."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice

import httpx

from grading.endpoints.client import Messages, Reply, complete, connect, most_tokens
from grading.endpoints.meters import Meter
from grading.endpoints.models import RemoteModel
from grading.endpoints.transcripts import Kept, Prompt, Transcript

Progress = Callable[[int, int], None]

PAUSE_SECONDS = 0.2
DOUBT_AFTER = 3
"""After this many outages in a row the trial is sent, to learn whether one prompt causes them, say by its size."""


@dataclass(frozen=True)
class Asker:
    """`vet` gives a `problem` to a reply that is of no use. `trial` is harmless, and easy for any model."""

    model: RemoteModel
    meter: Meter
    transcript: Transcript
    vet: Callable[[Reply], Reply]
    trial: Messages

    def ask(self, prompts: Sequence[Prompt], progress: Progress | None = None) -> dict[str, Kept]:
        """By key: each prompt's reply, or why its last try gave none. Raises `Unavailable` if the endpoint is.

        `progress` is called only when every reply so far is stored, so it may raise and lose nothing.
        """
        distinct = {prompt.key: prompt for prompt in prompts}
        kept = dict.fromkeys(distinct, Kept()) | self.transcript.get(distinct.keys())
        due = deque(prompt for key, prompt in distinct.items() if kept[key].is_due)

        def look() -> None:
            if progress:
                progress(len(kept) - len(due), len(kept))

        if due:
            with connect(self.model) as http:
                while due:
                    doubted = self.meter.failures >= DOUBT_AFTER
                    if doubted and not self._passes_trial(http, look):
                        continue
                    first = [prompt.messages for prompt in islice(due, self.model.endpoint.concurrency)]
                    replies = self._send(http, first, look)
                    sent = [(due.popleft(), reply) for reply in replies]
                    kept |= self._keep(http, sent, doubted)
                    due.extend(prompt for prompt, _ in sent if kept[prompt.key].is_due)
        return kept

    def check(self) -> None:
        """Raises `Unavailable` unless the model answers the trial."""
        with connect(self.model) as http:
            while not self._passes_trial(http):
                pass

    def _keep(self, http: httpx.Client, sent: list[tuple[Prompt, Reply]], passed: bool) -> dict[str, Kept]:
        """A failure spends one of its prompt's tries only if the trial `passed`. Otherwise the endpoint is to blame."""
        kept = {prompt.key: self.transcript.add(prompt, reply) for prompt, reply in sent if not reply.problem}
        failed = [(prompt, reply) for prompt, reply in sent if reply.problem]
        if outages := [reply for _, reply in failed if reply.outage]:
            self.meter.rest(outages[0].problem, max(reply.retry_after for reply in outages))
        elif failed:
            passed = self._passes_trial(http)
        else:
            self.meter.recover()
        return kept | {prompt.key: self.transcript.add(prompt, reply) for prompt, reply in failed if passed}

    def _passes_trial(self, http: httpx.Client, look: Callable[[], None] = lambda: None) -> bool:
        [reply] = self._send(http, [self.trial], look)
        if reply.problem:
            self.meter.rest(reply.problem, reply.retry_after)
        else:
            self.meter.recover()
        return not reply.problem

    def _send(self, http: httpx.Client, chats: list[Messages], look: Callable[[], None]) -> list[Reply]:
        """The replies to as many of the first chats as the meter allows, which is at least one."""
        costs = [most_tokens(self.model, chat) for chat in chats]
        look()
        while (ticket := self.meter.reserve(costs)) is None:
            time.sleep(PAUSE_SECONDS)
            look()
        pool, replies = ThreadPoolExecutor(len(ticket.costs)), [Reply()] * len(ticket.costs)
        try:
            replies = list(pool.map(partial(complete, http, self.model), chats[: len(ticket.costs)]))
        finally:
            # A job that is interrupted must neither wait for its replies nor keep its places.
            pool.shutdown(wait=False)
            self.meter.settle(ticket, [reply.tokens for reply in replies])
        return list(map(self.vet, replies))
