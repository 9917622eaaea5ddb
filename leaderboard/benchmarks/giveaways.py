"""Warnings for organisers: what a change of rules or of edition would show that is hidden now."""

from collections.abc import Iterator

from leaderboard.benchmarks.disclosure import (
    Audience,
    Disclosure,
    awaited_by_release,
    later_contests,
    still_hiding,
    would_reveal,
)
from leaderboard.benchmarks.models import Edition, Track

_PROBES = (
    "One submission can then test a hidden label in each. Keep the quota small, or decide the ranking on a private "
    "share."
)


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


def _release_warning(track: Track) -> str:
    version = track.edition.version if track.edition else None
    awaited = ", ".join(each.full_title for each in awaited_by_release(track, version)) if version else ""
    return (
        f"Once {track.full_title} has closed, and any final ranking is out, every team that may submit can download "
        "its test questions with their labels. That cannot be undone. A last phase on the same test set with no "
        "closing time then has public labels."
    ) + f" The same items are hidden in {awaited}, so the release waits until that has ended too." * bool(awaited)


def given_away_by_rules(before: Track, after: Track) -> Iterator[tuple[str, str]]:
    """Each warning, under the key by which to confirm it."""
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
