"""Which rules a track cannot have, and which changes give away something that cannot be taken back."""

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
from leaderboard.benchmarks.disclosure import (
    Audience,
    Disclosure,
    awaited_by_release,
    later_contests,
    still_hiding,
    would_reveal,
)
from leaderboard.benchmarks.editions import live_editions
from leaderboard.benchmarks.entry_fields import definitions
from leaderboard.benchmarks.models import DatasetVersion, Edition, Track
from leaderboard.benchmarks.phases import Fields, knock_on
from leaderboard.web.formatting import in_utc

_NEEDS_QUOTA = "A track with hidden labels needs a quota, since unlimited scores would spell the labels out."
_PROBES = (
    "One submission can then test a hidden label in each. Keep the quota small, or decide the ranking on a private "
    "share."
)
_FIXED_BY_REVEAL = ("state", "opens_at", "closes_at", "picks")
_DECIDING = {Track.Listing.LAST, Track.Listing.PICKED}


class Unconfirmed(BadInput):
    """The change gives something away. `disclosures` says what, under the keys by which to confirm it."""

    def __init__(self, disclosures: Mapping[str, str]) -> None:
        self.disclosures = disclosures
        super().__init__(map(warning, disclosures.values()))


def check_has_quota(track: Track, version: DatasetVersion) -> None:
    if _lacks_quota(track, version):
        raise BadInput(f"{_NEEDS_QUOTA} Set one {f'for {track.phase_name} ' * bool(track.phase)}under Rules first.")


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
    disclosures = dict(each for pair in pairs for each in _disclosures(*pair))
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


def open_sisters(track: Track) -> list[Track]:
    """The benchmark's other tracks that still take entries, or will, on some of the same hidden items."""
    if track.edition is None or track.edition.version.labels_public:
        return []
    return [sister for sister in still_hiding(track, track.edition.version) if sister != track]


def cautions(track: Track) -> list[str]:
    """What an organiser should know of a phase that has items in common with another phase or track."""
    if (edition := track.edition) is None or edition.version.labels_public:
        return []
    name, version, found = track.phase_name, edition.version, []
    contests = [each for each in later_contests(track, version) if each.position > track.position]
    if contests and not track.show_slices:
        found.append(f"{name} shows no slices until {contests[-1].phase_name} closes, which hides the same labels.")
    if track.releases_labels and (awaited := awaited_by_release(track, version)):
        titles = ", ".join(each.full_title for each in awaited)
        found.append(f"The labels of {name} are released only after {titles}, where the same items are hidden.")
    if unrevealed := would_reveal(track, version):
        found.append(
            f"{name} scores items of the private share of {unrevealed.phase_name}, so its scores are held back until "
            "you reveal that final ranking."
        )
    if (earlier := edition.late_for) and earlier.edition and not track.is_closed:
        if track.closes_at:
            found.append(
                f"{name} has the test set of {earlier.phase_name}. Teams can learn about its labels there, and its "
                "entries are marked as late. For a fresh ranking, upload another test set."
            )
        if earlier.edition.private_percent < edition.private_percent:
            found.append(f"The private share of {name} guards little: {earlier.phase_name} scores its items.")
        if earlier.releases_labels and not track.closes_at:
            found.append(f"{earlier.phase_name} releases the labels of {name}, whose scores then prove nothing.")
    return found


def given_away(edition: Edition) -> dict[str, str]:
    """What the board's switch to an edition would show that is hidden now. The edition need not be saved."""
    track, found = edition.track, {}
    current, now = track.edition, edition.disclosure
    sisters = [each.full_title for each in still_hiding(track, edition.version) if each != track]
    if edition.version.labels_public and sisters:
        found["sisters"] = (
            f"The same labels are hidden in {', '.join(sisters)}. Scores and slices from here tell teams about them. "
            "The pages of errors, which show the labels themselves, stay shut until that closes."
        )
    if current is None:
        return found
    was = current.disclosure
    if was.released and not now.labels:
        found["release"] = "This phase releases its labels, so teams can download the new ones too."
    if edition.version.labels_public and not (was.labels or current.version.labels_public):
        found["labels"] = (
            "With public labels, each team can read the right answer to every question that it got wrong, and every "
            "slice is shown. That cannot be undone."
        )
    if now.questions == Audience.ANYONE != was.questions:
        found["questions"] = (
            "Anyone can download the test questions once this edition has the board. That cannot be undone."
        )
    if edition.private_percent < current.private_percent and not was.private_scores:
        left = f"shrinks to {edition.private_percent}%" if edition.private_percent else "is dropped"
        found["private"] = (
            f"The private share of {current.private_percent}% {left}. Its items then count in the scores that teams "
            "see, and can never guard a final ranking again."
        )
    if shown := [each.label for each in edition.score_metrics if each.key in current.settings.get("hidden_scores", ())]:
        found["hidden_scores"] = f"Only organisers saw {', '.join(shown)}, and the board then shows it for every entry."
    if not now.labels and edition.sub_tracks not in ("", current.sub_tracks):
        found["sub_tracks"] = (
            f"Each {edition.division_label.lower()} gets a score while the track is open, however few questions it "
            f"has. {_PROBES}"
        )
    elif not now.labels and edition.macro_average not in ("", current.divided_by):
        found["macro_average"] = (
            f"The digits of a macro average can be worked back to a score for each {edition.division_label.lower()}. "
            f"{_PROBES}"
        )
    return found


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


def _release_warning(track: Track) -> str:
    version = track.edition.version if track.edition else None
    awaited = ", ".join(each.full_title for each in awaited_by_release(track, version)) if version else ""
    return (
        f"Once {track.full_title} has closed, and any final ranking is out, every team that may submit can download "
        "its test questions with their labels. That cannot be undone. A last phase on the same test set with no "
        "closing time then has public labels."
    ) + f" The same items are hidden in {awaited}, so the release waits until that has ended too." * bool(awaited)


def _disclosures(before: Track, after: Track) -> Iterator[tuple[str, str]]:
    if after.releases_labels and not before.releases_labels:
        yield "release", _release_warning(after)
    if before.edition is None or before.edition.is_reported:
        return
    version, entered = before.edition.version, before.submissions.exists()
    was, now = Disclosure.of(before, version), Disclosure.of(after, version)
    if was.questions_hidden and not now.questions_hidden:
        yield (
            "questions",
            "Prediction files need the questions, so every team that may submit can download them from now on, and "
            "sees what its earlier runs made of them. Switching files off again does not take that back.",
        )
    elif before.needs_approval and not after.needs_approval and after.accepts_files and not version.questions_public:
        yield "approval", "Without approval, anyone with an account can download the test questions."
    if before.state != Track.State.DRAFT and before.is_future_phase and not after.is_upcoming:
        yield "opening", f"{after.phase_name} opens at once, and teams can then have its files."
    if before.is_frozen and not after.is_closed and entered:
        out = " Its labels were released, so teams may have them." * was.released
        yield "unfreezing", f"The ranking of {before.phase_name} was frozen, and may have been cited.{out}"
    if before.is_frozen and entered and (before.listing, before.picks) != (after.listing, after.picks):
        yield "recounting", f"Other entries then count in the frozen ranking of {before.phase_name}."
    if now.released and not was.released and before.releases_labels:
        yield "released", f"The labels of {after.full_title} are released at once."
    if now.scores and not was.scores and entered:
        yield "scores", "The scores that were held back are shown at once, to the teams and on the board."
    if now.labels:
        return
    if after.show_slices and not before.show_slices:
        yield (
            "slices",
            "With a score for each slice, one submission that answers one item in each slice tests dozens of hidden "
            "labels at once. Keep the quota small, or decide the ranking on a private share.",
        )
    if before.is_closed and not after.is_closed and entered:
        yield (
            "reopening",
            "While the track was closed, teams could see their scores on each slice. They can use those to probe the "
            "hidden labels in new entries, and can change their picks again.",
        )
    closing = after.is_closed and not before.is_closed
    if closing and entered and now.smallest_slice and (sisters := open_sisters(before)):
        yield (
            "sisters",
            "A closed track shows scores on each slice, and the same hidden test set is still in use in "
            f"{', '.join(sister.full_title for sister in sisters)}.",
        )
