"""Who may see which benchmark, track and questions."""

from django.conf import settings
from django.db.models import Prefetch, Q, QuerySet
from django.http import Http404

from leaderboard.accounts.addresses import is_verified
from leaderboard.accounts.models import Team, User
from leaderboard.accounts.requests import Viewer
from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks import phases
from leaderboard.benchmarks.disclosure import Audience
from leaderboard.benchmarks.models import Admission, Benchmark, Edition, Track


def organised_by(viewer: Viewer) -> QuerySet[Benchmark]:
    if not isinstance(viewer, User):
        return Benchmark.objects.none()
    return Benchmark.objects.all() if viewer.is_superuser else viewer.benchmarks.all()


def organises(viewer: Viewer, benchmark: Benchmark) -> bool:
    return organised_by(viewer).filter(pk=benchmark.pk).exists()


def organises_any(user: User) -> bool:
    """Whether the user organises a benchmark, or may create one."""
    return user.is_organiser or user.is_superuser or user.benchmarks.exists()


def organised_benchmark(viewer: Viewer, slug: str) -> Benchmark:
    if "\0" in slug or (found := organised_by(viewer).filter(slug=slug).first()) is None:
        raise Http404(f"You organise no benchmark {slug}.")
    return found


def organised_track(viewer: Viewer, benchmark: str, track: str) -> Track:
    """Unlike `find_edition`, this also finds a track that has no test set yet."""
    tracks = Track.objects.filter(benchmark=organised_benchmark(viewer, benchmark))
    if (found := phases.find(tracks.select_related("benchmark", "edition__version"), benchmark, track)) is None:
        raise Http404(f"There is no track {benchmark}/{track}.")
    return found


def visible_tracks(viewer: Viewer) -> QuerySet[Track]:
    """Tracks that have a test set, with a row for each phase. Drafts are for their organisers."""
    own = Q(benchmark__in=organised_by(viewer), edition__isnull=False) if isinstance(viewer, User) else Q()
    return Track.objects.filter(phases.PUBLIC | own).select_related("benchmark", "edition__version")


def visible_benchmarks(viewer: Viewer, phase: str = "") -> QuerySet[Benchmark]:
    """Each has an attribute `visible_tracks`, with one phase of each track: the one named, or the current one."""
    tracks = visible_tracks(viewer)
    benchmarks = Benchmark.objects.filter(pk__in=tracks.values("benchmark"))
    return benchmarks.prefetch_related(Prefetch("tracks", phases.each_once(tracks, phase), to_attr="visible_tracks"))


def find_readable(viewer: Viewer, slug: str) -> Benchmark:
    """A benchmark whose pages and files the viewer may see. Its organisers may even before it has a test set."""
    readable = Q(pk__in=visible_tracks(viewer).values("benchmark")) | Q(pk__in=organised_by(viewer))
    if "\0" in slug or (found := Benchmark.objects.filter(readable, slug=slug).first()) is None:
        raise Http404(f"There is no benchmark {slug}.")
    return found


def visible_phases(viewer: Viewer, track: Track) -> list[Track]:
    """In order. Empty for a track without phases."""
    same = visible_tracks(viewer).filter(benchmark=track.benchmark_id, slug=track.slug)
    return list(same.order_by("position")) if track.phase else []


def phases_across(viewer: Viewer, benchmark: Benchmark) -> list[Track]:
    """The phases of all of a benchmark's tracks, in order, with one row for each name."""
    named: dict[str, Track] = {}
    for each in visible_tracks(viewer).filter(benchmark=benchmark).exclude(phase="").order_by("position", "pk"):
        named.setdefault(each.phase, each)
    return list(named.values())


def find_edition(viewer: Viewer, benchmark: str, track: str) -> Edition:
    """The current edition of the track at an address, with its `track` and `version` loaded."""
    found = phases.find(visible_tracks(viewer), benchmark, track)
    if found is None or found.edition is None:
        raise Http404(f"There is no track {benchmark}/{track}.")
    found.edition.track = found
    return found.edition


def admission_for(team: Team, track: Track) -> Admission | None:
    """The admission that decides. An answer overrides a request, and one for the track one for the benchmark."""
    rows = (track.all_admissions | Admission.objects.filter(benchmark=track.benchmark_id)).filter(team=team)
    return min(rows, key=lambda row: (row.state == Admission.State.ASKED, row.track_id is None), default=None)


def is_admitted(user: User, track: Track) -> bool:
    if not track.needs_approval:
        return True
    admission = admission_for(team_of(user), track)
    return admission is not None and admission.state == Admission.State.APPROVED


def why_unverified(user: User, track: Track) -> str:
    """Blank unless the track requires a verified address and the user has none."""
    if not track.needs_verified_email or is_verified(user):
        return ""
    if not settings.SENDS_MAIL:
        remedy = "The site cannot send e-mail at present, so ask the organisers to lift that rule."
    elif user.email:
        remedy = "Open the link that was mailed to you, or have another sent from your Account page."
    else:
        remedy = "Give one on your Account page, and open the link that is mailed to you."
    return f"This track requires a verified e-mail address. {remedy}"


def may_download_questions(viewer: Viewer, edition: Edition) -> bool:
    audience = edition.disclosure.questions
    if audience == Audience.ANYONE or organises(viewer, edition.track.benchmark):
        return True
    return audience >= Audience.ADMITTED and isinstance(viewer, User) and is_admitted(viewer, edition.track)
