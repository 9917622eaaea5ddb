"""After a spec is applied: whether each board has switched to its new edition, and if not, what it waits for."""

from dataclasses import dataclass, field

from django.db.models import QuerySet

from grading.reading.report import counted
from grading.sandbox.probe import probe_sandbox
from leaderboard.benchmarks.models import Edition
from leaderboard.catalogue.models import Application
from leaderboard.queue import leases
from leaderboard.queue.models import Fault, Stage, State, workers_of
from leaderboard.queue.performing import work_once
from leaderboard.revising.regrading import left_behind, outstanding, switch_those_ready
from leaderboard.submissions.models import Evaluation


@dataclass
class Readiness:
    """All is ready when both are empty. What is `stuck` will not end by waiting."""

    waiting: list[str] = field(default_factory=list)
    stuck: list[str] = field(default_factory=list)


def readiness_of(application: Application) -> Readiness:
    if application.is_pending:
        lack = "" if workers_of(application.stage).exists() else f" None serves the {application.stage} queue just now."
        running = application.state == State.RUNNING
        return Readiness([f"{application.step or 'Starting'}." if running else f"Waiting for a worker.{lack}"])
    plan = application.finished_plan
    return readiness(plan["benchmark"]) if plan and plan["applied"] else Readiness()


def readiness(benchmark: str) -> Readiness:
    found = Readiness()
    for edition in _switching(benchmark):
        where, pending = edition.track.segment, outstanding(edition)
        stays = f"The board stays on {edition.track.edition}"
        if pending.exists() and not pending.filter(waiting_for="").exists():
            found.stuck.append(f"{where}: {pending[0].waiting_for} {stays} until then, and switches by itself.")
        elif count := pending.count():
            idle = [stage for stage in _stages(pending) if not workers_of(stage).exists()]
            lack = f" No worker serves the {idle[0]} queue." if idle else ""
            found.waiting.append(f"{where}: grading {counted(count, 'submission')} again.{lack}")
        elif edition.evaluations.filter(fault=Fault.SITE).exists():
            found.stuck.append(
                f"{where}: the site failed to grade some entries again. {stays}. Retry them under Editions."
            )
        elif edition.may_leave is not None and (left := left_behind(edition).count()) > edition.may_leave:
            found.stuck.append(
                f"{where}: {counted(left, 'submission')} failed in {edition}, and Editions in the console says why. "
                f"{stays}. Mend the files and apply them again, or add --yes to switch without those."
            )
        else:
            found.waiting.append(f"{where}: switching to {edition}.")
    return found


def stand_in(benchmark: str) -> bool:
    """For a command: do a little of the work that the boards wait for and that no worker serves. False if none."""
    worked = False
    for stage in _stages(Evaluation.objects.filter(edition__in=_switching(benchmark), finished_at=None)):
        if not workers_of(stage).exists() and (stage != Stage.RUN or probe_sandbox().works):
            leases.reclaim(Evaluation, stage)
            worked |= work_once(stage, seconds=1)
    switch_those_ready()
    return worked


def _switching(benchmark: str) -> QuerySet[Edition]:
    preparing = Edition.objects.filter(state=Edition.State.PREPARING, switch_when_ready=True)
    return preparing.filter(track__benchmark__slug=benchmark)


def _stages(jobs: QuerySet[Evaluation]) -> list[str]:
    return sorted(set(jobs.values_list("stage", flat=True)))
