"""The demo: sample benchmarks, whose entries go through the same door and the same workers as anyone's."""

from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import compress
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify

from grading.bundles.packing import pack
from grading.bundles.starters import code_starter
from grading.sandbox.probe import probe_sandbox
from grading.scorers.expmrc import ExpMRCScorer
from grading.scorers.open_qa import NO_JUDGE
from leaderboard import files
from leaderboard.accounts.models import User
from leaderboard.accounts.users import add_user, reset_password
from leaderboard.benchmarks.access import find_edition
from leaderboard.benchmarks.datasets import load_items, load_whole
from leaderboard.benchmarks.markers import invite
from leaderboard.benchmarks.models import Benchmark, Edition, Track
from leaderboard.catalogue.applying import apply
from leaderboard.catalogue.importing import install
from leaderboard.catalogue.samples import sample_benchmarks
from leaderboard.catalogue.samples.open_qa import right_answers
from leaderboard.catalogue.samples.simulation import BASELINES
from leaderboard.catalogue.specs import BenchmarkSpec, SampleEntry
from leaderboard.marking.marks import Hand, record
from leaderboard.marking.models import Answer
from leaderboard.marking.papers import answer_of
from leaderboard.marking.planning import plan
from leaderboard.marking.samples import sampled_items
from leaderboard.submissions.intake import Declaration, submit
from leaderboard.submissions.predictions import predictions_of
from leaderboard.submissions.uploads import Upload

_RACE = "/benchmarks/sample-exams/multilingual"
_TOUR = {
    f"{_RACE}/": "A close race: the lead changes hands, and the top three are too close to call.",
    f"{_RACE}/compare/": "The top two are level overall, but each is clearly better in some languages.",
    f"{_RACE}@practice/": "Phases: Practice has closed and is frozen. Evaluation takes your uploads.",
    "/benchmarks/sample-open-qa/test/": "Marking: exact match picks the wrong winner, and simulated marks correct it.",
}
_BUNDLE_TRACK = ("sample-expmrc", "span")
_MARKED_TRACK = ("sample-open-qa", "test")
_QUESTIONS_TO_MARK = 40


@dataclass(frozen=True)
class Demo:
    passwords: dict[str, str]
    files_to_try: dict[str, Path]
    tour: tuple[tuple[str, str], ...] = ()
    """Addresses, each with what to see there. The samples of release 0.1 have none."""


def set_up_demo(judge: str | None) -> Demo:
    """Safe to repeat: the accounts get new passwords, and a sample that is there changes only by a `judge`."""
    participant, marker = _user("demo-participant"), _user("demo-marker")
    organiser = _user("demo-organiser", organiser=True)
    specs, files_to_try = sample_benchmarks(judge or NO_JUDGE), {}
    folder = settings.DATA_DIR / "files-to-try"
    folder.mkdir(exist_ok=True)
    for spec in specs:
        for track in spec.tracks:
            if sample := track.file_to_try:
                path = folder / f"{spec.slug}-{track.slug}{Path(sample.filename).suffix}"
                path.write_bytes(sample.content)
                files_to_try[f"{spec.slug}/{track.slug}"] = path
    if bundle := _starter_bundle(folder):
        files_to_try[f"{'/'.join(_BUNDLE_TRACK)} (a model bundle)"] = bundle

    for spec in specs:
        if not Benchmark.objects.filter(slug=spec.slug).exists():
            _add(spec, organiser, marker, bundle)
        elif judge and spec.slug == _MARKED_TRACK[0]:
            _change_judge(spec)
    has_race = Track.objects.filter(benchmark__slug="sample-exams", phase="practice").exists()
    passwords = {user.username: reset_password(user) for user in (participant, organiser, marker)}
    return Demo(passwords, files_to_try, tuple(_TOUR.items()) if has_race else ())


def _user(name: str, *, organiser: bool = False) -> User:
    return User.objects.filter(username=name).first() or add_user(name, organiser=organiser)


def _starter_bundle(folder: Path) -> Path | None:
    """What `proctor bundle new` writes, which needs no download. None where there is no sandbox to run it in."""
    if not probe_sandbox().works:
        return None
    with files.scratch_folder() as source:
        for name, content in code_starter(ExpMRCScorer.name).items():
            (source / name).write_bytes(content)
        pack(source, folder / "bundle.zip")
    return folder / "bundle.zip"


@transaction.atomic
def _add(spec: BenchmarkSpec, organiser: User, marker: User, bundle: Path | None) -> None:
    """All or nothing, since a later start does not finish a sample that is there."""
    tracks = tuple(
        replace(each, rules={"accepts_bundles": True, **each.rules}, scoring={"questions_public": True})
        for each in spec.tracks
    )
    apply(replace(spec, tracks=tracks, imported=True))
    Benchmark.objects.get(slug=spec.slug).organisers.add(organiser)
    for track in spec.tracks:
        edition = find_edition(organiser, spec.slug, track.segment)
        for entry in track.entries:
            _enter(edition, entry)
        if bundle and edition.track.address == _BUNDLE_TRACK:
            _enter(edition, SampleEntry("Starter bundle", BASELINES, bundle.name, bundle.read_bytes()))
        if edition.track.address == _MARKED_TRACK:
            plan(organiser, edition.track, _QUESTIONS_TO_MARK, ranks=True)
            invite(organiser, edition.track, marker)
            _simulate_marks(edition)


def _enter(edition: Edition, sample: SampleEntry) -> None:
    declared = {"organisation": sample.organisation, "ensemble": sample.ensemble}
    entry = Declaration(sample.name, sample.cohort, sample.trained_on_dev, system=declared)
    sender, sent_at = _user(slugify(sample.organisation)), timezone.now() - timedelta(sample.days_ago)
    with files.scratch_folder() as folder:
        (folder / "entry").write_bytes(sample.content)
        submit(sender, edition, Upload(folder / "entry", sample.filename), entry, sent_at=sent_at)


def _simulate_marks(edition: Edition) -> None:
    """One mark for each sampled answer, ready for when its entry is graded. Second marks are left to the visitor."""
    items, sampled = load_items(edition.version.test_digest), sampled_items(edition, _QUESTIONS_TO_MARK)
    given = (edition.scorer.judge_cases(items, predictions_of(each).answers) for each in edition.evaluations.all())
    found = (answer_of(edition.track, case) for cases in given for case in compress(cases, sampled))
    answers, right = {each.key: each for each in found if each}, right_answers()
    Answer.objects.bulk_create(answers.values())
    verdicts = {key: (each.question, each.text) in right for key, each in answers.items()}
    record(Hand(_user("simulated-marker")), edition.track, verdicts)


def _change_judge(spec: BenchmarkSpec) -> None:
    """The stored questions stay: the entries in a folder of release 0.1 answer fewer than today's sample has."""
    track = Track.objects.filter(benchmark__slug=spec.slug, slug=_MARKED_TRACK[1]).first()
    if track and track.edition:
        install(replace(spec, tracks=(replace(spec.tracks[0], test=load_whole(track.edition.version.test_digest)),)))
