"""The table of entries that a spec gives a board of reported scores. Entries that it lacks stay."""

from dataclasses import replace

from leaderboard.benchmarks.models import Edition
from leaderboard.catalogue.applying.runs import Run
from leaderboard.catalogue.past_boards import past_board_in
from leaderboard.catalogue.specs import PublishedResult, TrackSpec
from leaderboard.revising.places import about
from leaderboard.submissions.reported import add_past_entries, citation_of

_LISTED = 10


def settle(run: Run, spec: TrackSpec, edition: Edition) -> TrackSpec:
    """Returns the spec with the table's reference rows among its own."""
    if spec.past_entries is None:
        return spec
    # The track's rules are saved only after its data.
    edition.track.entry_fields = spec.rules["entry_fields"]
    with about(f"in {spec.past_entries.name}"):
        read = past_board_in(edition, spec.past_entries.table, spec.past_entries.choices)
    add_past_entries(run.actor, edition, [each for each in read.entries if not each.is_cited])
    before = len(run.plan.changes)
    run.note(spec.segment)
    if count := len(run.plan.changes) - before:
        del run.plan.changes[before + _LISTED :]
        action = f"Added or corrected {count:,} of the rows of {spec.past_entries.name}."
        run.plan.changes.append({"where": spec.segment, "action": action, "details": []})
    run.plan.warnings += [f"{spec.segment}: {each}" for each in read.warnings]
    cited = (PublishedResult(**citation_of(edition, each)) for each in read.entries if each.is_cited)
    return replace(spec, published=(*spec.published, *cited))
