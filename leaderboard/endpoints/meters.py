"""An endpoint's limits, counted in the database so that they hold across workers and restarts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

from grading.endpoints.meters import Meter, Ticket, Usage
from grading.endpoints.models import Endpoint
from grading.problems import Unavailable
from leaderboard.endpoints.consent import Sending
from leaderboard.endpoints.models import EndpointUsage
from leaderboard.queue.leases import brief_transaction


class SiteMeter(Meter):
    """Every request of a worker is reserved here, so none can skip the organiser's confirmation."""

    patience = 5

    def __init__(self, sending: Sending) -> None:
        super().__init__(sending.model)
        self.sending = sending

    @contextmanager
    def usage(self) -> Iterator[Usage]:
        with brief_transaction():
            row, _ = EndpointUsage.objects.select_for_update().get_or_create(name=self.endpoint.name)
            yield (usage := Usage(**row.usage))
            if row.usage != (changed := asdict(usage)):
                EndpointUsage.objects.filter(pk=row.pk).update(usage=changed)

    def reserve(self, costs: Sequence[int]) -> Ticket | None:
        if not self.sending.is_allowed():
            raise Unavailable(
                f"Nothing is sent to {self.sending.model.name} until an organiser allows it, under Endpoints in the "
                "track's console."
            )
        return super().reserve(costs)


def usage_of(endpoint: Endpoint) -> Usage:
    return Usage(**EndpointUsage.objects.filter(name=endpoint.name).values_list("usage", flat=True).first() or {})
