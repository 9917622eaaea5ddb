"""Finding a bundle's runs, and what a viewer may see of them."""

import json
from dataclasses import dataclass

from django.db.models import QuerySet

from grading.problems import Problem
from grading.statistics import Metric
from leaderboard.benchmarks.models import DatasetVersion, Edition
from leaderboard.queue.models import Stage, State
from leaderboard.submissions.models import Run, Submission

_TAIL_LINES, _TAIL_CHARACTERS = 20, 4000
_KINDS = {
    "checkpoint": "An uploaded checkpoint",
    "hub": "A hub model",
    "code": "Its own code",
    "ingested": "Code, run by the organisers' ingestion program",
}
_THROUGH_AN_API = "Through an API. The site cannot tell which weights answered."


@dataclass(frozen=True)
class ShownRun:
    """Where `withheld`, the fields after it are empty: the model could have put hidden questions in any of them."""

    pk: int
    title: str
    running: bool
    withheld: bool = True
    organisers_only: bool = False
    seconds: float | None = None
    dev_scores: tuple[tuple[str, float], ...] = ()
    problems: tuple[Problem, ...] = ()
    log_tail: str = ""
    has_output: bool = False
    metrics: tuple[Metric, ...] = ()
    """Those of `dev_scores`."""
    device: str = ""
    """It is never withheld."""

    @property
    def score_rows(self) -> list[tuple[Metric, float]]:
        return [(metric, value) for metric, (_, value) in zip(self.metrics, self.dev_scores, strict=True)]


def digest_of(version: DatasetVersion, part: str) -> str:
    return version.dev_digest if part == Run.Part.DEV else version.questions_digest


def finished_runs(version: DatasetVersion, part: str) -> QuerySet[Run]:
    """Of any submission and edition, as long as the questions were these."""
    return Run.objects.filter(part=part, digest=digest_of(version, part), finished=True)


def kept_predictions(version: DatasetVersion) -> QuerySet[Run]:
    return finished_runs(version, Run.Part.TEST).filter(failure="")


def forget_test_runs(submission: Submission, version: DatasetVersion) -> None:
    """Deletes its kept test runs, so that the next grading runs the model again. Housekeeping removes the files."""
    finished_runs(version, Run.Part.TEST).filter(submission=submission).delete()


def is_open_to_team(run: Run) -> bool:
    """Not even a dev set is public until its edition is: a draft may hold the wrong file."""
    if run.edition.state != Edition.State.PUBLISHED:
        return False
    return run.part == Run.Part.DEV or not (run.hidden or run.edition.hides_runs)


def shown_runs(submission: Submission, *, organiser: bool = False) -> list[ShownRun]:
    """For the submitter's team, or for an organiser, who sees everything."""
    every = submission.runs.select_related("edition__version")
    runs = list(every if organiser else every.filter(edition__state=Edition.State.PUBLISHED))
    at_work = set(submission.evaluations.filter(stage=Stage.RUN, state=State.RUNNING).values_list("edition", flat=True))
    several = len({run.edition_id for run in runs}) > 1
    return [_shown(run, organiser, not run.finished and run.edition_id in at_work, several) for run in runs]


def runner_facts(submission: Submission) -> list[tuple[str, str]]:
    """How the model was run, as labels and texts. None of it comes from a run's output, so anyone may see it."""
    run = submission.runs.filter(edition__state=Edition.State.PUBLISHED).defer("log").last()
    if run is None:
        return []
    facts = [("Bundle", _KINDS[run.kind]) if run.kind in _KINDS else ("Run", _THROUGH_AN_API)]
    if run.hub_model:
        facts += [("Model", run.hub_model), ("Revision", run.commit)]
    if run.device:
        facts.append(("Device", run.device))
    chosen = dict(run.settings)
    if packages := chosen.pop("packages", ()):
        facts.append(("Packages", ", ".join(packages)))
    if base := chosen.pop("base", ""):
        facts += [("LoRA adapter on", base), ("Base's revision", chosen.pop("base_revision"))]
    return facts + [(key, json.dumps(value, ensure_ascii=False)) for key, value in sorted(chosen.items())]


def _shown(run: Run, organiser: bool, running: bool, several: bool) -> ShownRun:
    title = f"On the {run.get_part_display()}" + (f" of {run.edition.version}" if several else "")
    if not (organiser or is_open_to_team(run)):
        return ShownRun(run.pk, title, running, device=run.device)
    metrics = [metric for metric in run.edition.score_metrics if metric.key in run.dev_scores]
    return ShownRun(
        run.pk,
        title,
        running,
        withheld=False,
        organisers_only=not is_open_to_team(run),
        seconds=run.seconds,
        dev_scores=tuple((metric.label, run.dev_scores[metric.key]) for metric in metrics),
        problems=tuple(run.problem_list),
        log_tail="\n".join(run.log[-_TAIL_CHARACTERS:].splitlines()[-_TAIL_LINES:]),
        has_output=bool(run.output_file),
        metrics=tuple(metrics),
        device=run.device,
    )
