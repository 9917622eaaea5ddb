"""Trying a spec's scoring program as a draft's is tried, though no track or draft has been saved."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from grading.bundles.requirements import read_requirements
from grading.problems import BadInput, Unavailable, warning
from grading.sandbox.probe import probe_sandbox
from grading.scorers.program.files import digest_of
from leaderboard.catalogue.models import Application
from leaderboard.evaluating.programs import stored_program
from leaderboard.queue import leases
from leaderboard.queue.models import State
from leaderboard.revising.models import Draft
from leaderboard.revising.programs import Trial, try_program

_LOG_LINES = 15


@dataclass(frozen=True)
class _BorrowedLease(leases.Lease[Draft]):
    """A lease for an unsaved draft. It writes to the application's row, and is lost when that is dropped."""

    lender: leases.Lease[Application]

    @property
    def held(self) -> QuerySet[Any]:
        return self.lender.held


def trial_of(draft: Draft, lease: leases.Lease[Application] | None) -> Trial:
    """`draft` has all the files that the track is to have. Raises `BadInput`, with the end of the program's log."""
    if lease is None and not (status := probe_sandbox()).works:
        raise Unavailable(f"Scoring programs cannot be tried here. {status.reason} With --remote, a worker tries them.")
    asked = copy(draft)
    wanted = read_requirements("\n".join(draft.program_request["packages"]).encode(), set())
    asked.program_request = draft.program_request | {"packages": list(wanted)}
    if (base := draft.base) and base.program_file:
        # A draft keeps from its base whatever it leaves out, but a file that leaves a part out removes it.
        asked.track, asked.drop_dev, base.example_file = base.track, True, ""
        asked.program_request |= {"drop_public": True, "drop_ingestion": True}
        same = digest_of(stored_program(draft.program_file).files) == base.settings["program"]
        # The same program keeps its packages, or each new release of one would grade the board again.
        if same and all(_is_met(each, base.settings["packages"]) for each in wanted):
            asked.program_file = ""
            asked.program_request["packages"] = base.settings["packages"]
    with _lease_or_new(lease) as lender:
        try:
            trial = try_program(_BorrowedLease(asked, lender.token, lender))
        except BadInput as bad:
            log = (lender.held.values_list("report", flat=True).first() or {}).get("trial", {}).get("log", "")
            ending = [warning(line, "log") for line in log.splitlines()[-_LOG_LINES:]]
            raise BadInput([*bad.problems, *ending]) from None
    if base and (ingestion := trial.settings.get("ingestion")) and ingestion["digest"] == base.ingestion.get("digest"):
        ingestion["packages"] = base.ingestion["packages"]
    return trial


def _is_met(requirement: str, pins: list[str]) -> bool:
    wanted = Requirement(requirement)
    versions = {canonicalize_name(name): version for name, _, version in (pin.partition("==") for pin in pins)}
    return (version := versions.get(canonicalize_name(wanted.name))) is not None and version in wanted.specifier


@contextmanager
def _lease_or_new(lease: leases.Lease[Application] | None) -> Iterator[leases.Lease[Application]]:
    """`proctor apply` runs outside any job, so it makes one for the trial. It never expires, so no worker takes it."""
    if lease:
        yield lease
        return
    row = Application.objects.create(state=State.RUNNING, lease_token=(token := uuid.uuid4()))
    try:
        yield leases.Lease(row, token)
    finally:
        row.delete()
