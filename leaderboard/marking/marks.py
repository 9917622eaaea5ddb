"""Giving, taking back and settling marks. Every change is a new row of the log."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet

from grading.problems import BadInput
from grading.reading.report import counted, examples
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.editions import lock_track
from leaderboard.benchmarks.models import Track
from leaderboard.marking.models import Answer, Mark
from leaderboard.marking.totals import papers_changed_by, total_again

_AT_ONCE = 500


@dataclass(frozen=True)
class Hand:
    """Whose opinion a mark is: a user's own, or that of someone whose spreadsheet an organiser sends in."""

    user: User
    on_behalf_of: str = ""

    def marks(self, track: Track) -> QuerySet[Mark]:
        """Those that stand, whether given on the site or sent in as a spreadsheet under the same name."""
        own = Q(user_name__iexact=self.on_behalf_of) if self.on_behalf_of else Q(user=self.user)
        sent_in = Q(on_behalf_of__iexact=self.on_behalf_of or self.user.username)
        return standing(track).filter(sent_in | (own & Q(on_behalf_of="")), settles=False)


def standing(track: Track) -> QuerySet[Mark]:
    return Mark.objects.filter(answer__track=track, stands=True)


def one_each(verdicts: Iterable[tuple[str, bool]]) -> dict[str, bool]:
    found: dict[str, bool] = {}
    if both := [key for key, correct in verdicts if found.setdefault(key, correct) != correct]:
        raise BadInput(f"An answer is marked both right and wrong: {examples(both)}. Nothing was recorded.")
    return found


@transaction.atomic
def record(hand: Hand, track: Track, verdicts: Mapping[str, bool]) -> int:
    """All or none. Says how many were new or changed: to give the same verdict again does nothing."""
    lock_track(track.pk)
    known = Answer.objects.filter(track=track).only("pk").in_bulk(list(filter(str.isalnum, verdicts)))
    if unknown := [key for key in verdicts if key not in known]:
        raise BadInput(f"This track has no answer with the id {examples(unknown)}. Nothing was recorded.")
    return _write(hand, hand.marks(track), verdicts)


@transaction.atomic
def undo(user: User, track: Track, mark: int) -> str | None:
    """Take back one of the user's own marks, if it still stands. Gives its answer's key."""
    lock_track(track.pk)
    found = Mark.objects.filter(answer__track=track, pk=mark, user=user, on_behalf_of="", settles=False).first()
    if found and found.stands:
        _write(Hand(user), Hand(user).marks(track), {found.answer_id: None})
    return found.answer_id if found else None


@transaction.atomic
def settle(actor: User, track: Track, key: str, correct: bool | None, seen: int) -> None:
    """Overrule an answer's markers, or with None leave it to them again. `seen` is the last mark that was shown."""
    lock_track(track.pk)
    marks = Mark.objects.filter(answer__track=track, answer=key) if key.isalnum() else Mark.objects.none()
    if (last := marks.last()) is None:
        raise BadInput("Only an answer that has been marked can be settled.")
    settlements = standing(track).filter(settles=True, answer=key)
    if settlements.values_list("correct", flat=True).first() == correct:
        return
    if last.pk != seen:
        raise BadInput(f"{last.who} has marked or settled this answer meanwhile. Look at it again.")
    _write(Hand(actor), settlements, {key: correct}, settles=True)


@transaction.atomic
def discard(actor: User, track: Track, mark: int) -> None:
    """Take back all the marks of whoever gave this one. Their answers are asked again."""
    lock_track(track.pk)
    opinions = Mark.objects.filter(answer__track=track, settles=False)
    if (one := opinions.filter(pk=mark).first()) is None:
        raise BadInput("This track has no such marker.")
    whose = {} if one.on_behalf_of else {"user": one.user_id, "user_name": one.user_name}
    theirs = opinions.filter(stands=True, on_behalf_of=one.on_behalf_of, **whose)
    name = one.on_behalf_of or one.user_name
    if count := _write(Hand(actor, name), theirs, dict.fromkeys(theirs.values_list("answer", flat=True))):
        audit.record(actor, track.benchmark, f"Discarded {counted(count, 'mark')} by {name} in {track.full_title}.")


def _write(hand: Hand, earlier: QuerySet[Mark], verdicts: Mapping[str, bool | None], *, settles: bool = False) -> int:
    """`earlier` are the standing marks that a new one on the same answer replaces."""
    keys, count, papers = list(verdicts), 0, set()
    for start in range(0, len(keys), _AT_ONCE):
        batch = keys[start : start + _AT_ONCE]
        was = dict(earlier.filter(answer__in=batch).values_list("answer", "correct"))
        batch = [key for key in batch if was.get(key) != verdicts[key]]
        earlier.filter(answer__in=batch).update(stands=False)
        by = {"user": hand.user, "user_name": hand.user.username, "on_behalf_of": hand.on_behalf_of, "settles": settles}
        Mark.objects.bulk_create(
            Mark(answer_id=key, correct=verdicts[key], stands=verdicts[key] is not None, **by) for key in batch
        )
        _decide(batch)
        count += len(batch)
        papers |= papers_changed_by(batch)
    total_again(papers)
    return count


def _decide(keys: list[str]) -> None:
    """Until a difference is settled, the answer gets the share of its markers who accept it."""
    given: defaultdict[tuple[str, bool], list[bool]] = defaultdict(list)
    marks = Mark.objects.filter(answer__in=keys, stands=True)
    for key, settles, correct in marks.values_list("answer", "settles", "correct"):
        given[key, settles].append(bool(correct))
    outcomes = defaultdict(list)
    for key in keys:
        opinions, settlement = given[key, False], given[key, True]
        deciding = settlement or opinions
        outcomes[sum(deciding) / len(deciding) if deciding else None, len(opinions), bool(settlement)].append(key)
    for (verdict, count, settled), alike in outcomes.items():
        Answer.objects.filter(pk__in=alike).update(verdict=verdict, opinions=count, settled=settled)
