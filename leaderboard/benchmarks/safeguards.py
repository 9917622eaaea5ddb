"""Checking a change to a track's rules: it is refused, or must be confirmed, or may go ahead."""

import re
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from datetime import datetime
from itertools import pairwise
from typing import Any

from django.conf import settings
from django.db.models import Count
from django.utils import timezone

from grading.problems import BadInput, Problem, error, warning
from leaderboard.benchmarks.editions import live_editions
from leaderboard.benchmarks.entry_fields import definitions
from leaderboard.benchmarks.giveaways import given_away_by_rules
from leaderboard.benchmarks.models import DatasetVersion, Track
from leaderboard.benchmarks.phases import Fields, knock_on
from leaderboard.web.formatting import in_utc

_NEEDS_QUOTA = "A track with hidden labels needs a quota, since unlimited scores would spell the labels out."
_FIXED_BY_REVEAL = ("state", "opens_at", "closes_at", "picks")
_DECIDING = {Track.Listing.LAST, Track.Listing.PICKED}


class Unconfirmed(BadInput):
    """The change gives something away. `disclosures` says what, under the keys by which to confirm it."""

    def __init__(self, disclosures: Mapping[str, str]) -> None:
        self.disclosures = disclosures
        super().__init__(map(warning, disclosures.values()))


def check_has_quota(track: Track, version: DatasetVersion) -> None:
    if _lacks_quota(track, version):
        raise BadInput(
            f"{_NEEDS_QUOTA} Set a daily or total quota{f' for {track.phase_name}' * bool(track.phase)} first."
        )


def check_change(track: Track, fields: Mapping[str, Any], confirmed: Collection[str] = ()) -> None:
    """Raises `BadInput`, whose problems name their field as `where`, or else `Unconfirmed`."""
    phases = [track if each == track else each for each in track.phases] if track.phase else [track]
    check_changes(knock_on(phases, {track: fields}), confirmed)


def check_changes(changes: Mapping[Track, Fields], confirmed: Collection[str] = ()) -> None:
    """`check_change` for all of a track's phases, in order."""
    pairs = [(before, _changed(before, fields)) for before, fields in changes.items()]
    check_addresses([after for _, after in pairs])
    problems = [*_clashes([after for _, after in pairs]), *(each for pair in pairs for each in _problems(*pair))]
    if problems:
        raise BadInput(dict.fromkeys(problems))
    changed = {after.pk: after for _, after in pairs}
    for before, after in pairs if pairs[1:] else ():
        after.sisters = [changed.get(each.pk, each) for each in before.sisters]
    disclosures = dict(each for pair in pairs for each in given_away_by_rules(*pair))
    if disclosures.keys() - set(confirmed):
        raise Unconfirmed(disclosures)


def _changed(track: Track, fields: Fields) -> Track:
    changed = copy(track)
    for name, value in fields.items():
        setattr(changed, name, value)
    definitions(changed.entry_fields)
    return changed


def check_addresses(phases: list[Track]) -> None:
    names = [each.phase for each in phases]
    if names[1:] and "" in names:
        raise BadInput(error("Each phase needs an address, such as evaluation.", "phase"))
    if len(set(map(str.lower, names))) < len(names):
        raise BadInput(error("This track already has a phase at that address.", "phase"))
    if any(name and not re.fullmatch(r"[-\w]{1,50}", name, re.ASCII) for name in names):
        raise BadInput(error("A phase's address has at most 50 letters, digits, hyphens and underscores.", "phase"))


def _clashes(phases: list[Track]) -> Iterator[Problem]:
    for earlier, later in pairwise(phases):
        first, second = earlier.phase_name, later.phase_name
        if earlier.closes_at is None:
            yield error(f"{first} needs a closing time, since {second} follows it.", "closes_at")
        elif later.opens_at and later.opens_at < earlier.closes_at:
            yield error(f"{second} cannot open before {first} closes, at {in_utc(earlier.closes_at)}.", "opens_at")


def _lacks_quota(track: Track, version: DatasetVersion) -> bool:
    hides_labels = not (version.labels_public or version.is_reported)
    return hides_labels and track.daily_quota is None and track.total_quota is None


def _has_passed(moment: datetime | None) -> bool:
    return moment is not None and moment <= timezone.now()


def _problems(before: Track, after: Track) -> Iterator[Problem]:
    if before.revealed_at:
        message = "The private scores are out, so this stays as it is. For another round, add a phase."
        changed = {name for name in _FIXED_BY_REVEAL if getattr(before, name) != getattr(after, name)}
        # One that was closed by hand gets its closing time when a phase is put after it.
        if after.phase and _has_passed(after.closes_at) and not _has_passed(before.closes_at):
            changed.discard("closes_at")
        yield from (error(message, name) for name in sorted(changed))
    if before.phase not in ("", after.phase) and before.submissions.exists():
        yield error("This phase has entries, and links to them name it, so its address stays.", "phase")
    # A phase may await its test set. Only organisers see it until then.
    if after.state != Track.State.DRAFT and after.edition is None and not after.phase:
        yield error("A track stays a draft until it has a test set. Upload one under Datasets.", "state")
    if (before.accepts_files or before.accepts_bundles) and not (after.accepts_files or after.accepts_bundles):
        yield error("A track takes prediction files, bundles or both. To stop entries, close it.", "accepts_files")
    if after.opens_at and after.closes_at and after.closes_at <= after.opens_at:
        opening = f"{after.phase_name} must close after it opens, at {in_utc(after.opens_at)}."
        yield error(opening if after.phase else "The track must close after it opens.", "closes_at")
    # A draft may be opened after its first phases have passed.
    shown_late = after.phase and before.state == Track.State.DRAFT
    if before.state != after.state == Track.State.OPEN and after.is_closed and not shown_late:
        yield error("This time has passed, so the track would stay closed. Move it, or leave it empty.", "closes_at")
    if any(_lacks_quota(after, edition.version) for edition in live_editions(before)):
        yield error(_NEEDS_QUOTA, "daily_quota")
    if after.needs_verified_email and not (before.needs_verified_email or settings.SENDS_MAIL):
        message = "This site sends no e-mail, so nobody could verify an address. Its operator can set up mail."
        yield error(message, "needs_verified_email")
    if before.revealed_at and before.listing != after.listing and {before.listing, after.listing} & _DECIDING:
        yield error("The private scores are out, so which entries count stays as it is.", "listing")
    if after.carries_bundles and not before.carries_bundles and not after.position:
        yield error("No phase comes before this one, so there are no bundles to carry.", "carries_bundles")
    if after.picks < before.picks:
        standing = before.submissions.filter(picked=True).exclude(standing__in=["hidden", "disqualified"])
        picks = standing.values("team", "cohort").annotate(count=Count("pk"))
        if before.edition and before.edition.sub_tracks:
            graded = standing.filter(evaluations__edition=before.edition)
            picks = graded.values("team", "cohort", "evaluations__sub_tracks__name").annotate(count=Count("pk"))
        if picks.filter(count__gt=after.picks).exists():
            yield error(f"A team has already picked more than {after.picks}.", "picks")
