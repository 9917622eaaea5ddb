"""An organiser's confirmation that a test set may leave the site. Workers look for it before every request."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction

from grading.endpoints.models import RemoteModel, digest, offered_models
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.benchmarks.safeguards import Unconfirmed
from leaderboard.endpoints.models import Consent
from leaderboard.queue import leases
from leaderboard.submissions.models import Evaluation


@dataclass(frozen=True)
class Sending:
    """An edition's test set, to a judge with its references, or to a baseline without them."""

    edition: Edition
    model: RemoteModel
    with_references: bool

    @property
    def key(self) -> str:
        """Another set, model or address needs another confirmation."""
        version = self.edition.version
        sent = version.test_digest if self.with_references else version.questions_digest
        return digest(version.track_id, self.with_references, sent, self.model.name, self.model.endpoint.url)

    @property
    def summary(self) -> str:
        what = "questions and references, and every entry's answers," if self.with_references else "questions"
        return f"the test set's {what} to {self.model.model} at {self.model.endpoint.host}"

    @property
    def warning(self) -> str:
        return (
            f"This sends {self.summary}. They leave this site, and whoever runs that server can read and keep them. "
            "That cannot be undone."
        )

    def is_allowed(self) -> bool:
        return (self._is_public and not self.with_references) or Consent.objects.filter(key=self.key).exists()

    @property
    def _is_public(self) -> bool:
        """An edition that is being prepared makes nothing public: it may yet be discarded."""
        present = self.edition.track.edition
        shown = present.version.questions_digest if present and present.version.questions_public else None
        return shown == self.edition.version.questions_digest


def to_judge(edition: Edition) -> Sending | None:
    """None unless its judge is at one of the operator's endpoints."""
    model = offered_models().get(edition.scorer.judge or "")
    return Sending(edition, model, with_references=True) if model else None


@transaction.atomic
def confirm(actor: User | None, sending: Sending | None, confirmed: Collection[str]) -> None:
    """Raises `Unconfirmed` if this is not allowed yet, and `confirmed` lacks its key."""
    if sending is None or sending.is_allowed():
        return
    if sending.key not in confirmed:
        raise Unconfirmed({sending.key: sending.warning})
    track, summary = sending.edition.track, f"{sending.summary} (dataset {sending.edition.version})"
    given = {"track": track, "summary": summary, "given_by": actor.username if actor else "the operator"}
    if Consent.objects.get_or_create(key=sending.key, defaults=given)[1]:
        audit.record(actor, track.benchmark, f"Allowed {track.full_title} to send {summary}.")
        leases.wake(Evaluation.objects.filter(edition__track=track))


@transaction.atomic
def withdraw(actor: User, track: Track, key: str) -> None:
    if consent := track.consents.select_for_update().filter(key=key).first():
        consent.delete()
        audit.record(actor, track.benchmark, f"Stopped {track.full_title} from sending {consent}.")
