"""Loading ahead what a process's first upload would wait for. Failures are left for that upload to report."""

import gc
import threading
from contextlib import suppress

from django import db

from grading.problems import Unavailable
from grading.statistics.intervals import t_quantile
from leaderboard.benchmarks.datasets import clusters_of
from leaderboard.benchmarks.models import Track
from leaderboard.files import Damaged
from leaderboard.queue.models import Stage
from leaderboard.queue.nudges import nudge
from leaderboard.web.apps import tune_process

_MOST_TRACKS = 8


def warm_scoring_worker() -> None:
    _warm(scoring=True)


def warm_web_process() -> None:
    """In a thread, so that pages are served meanwhile."""

    def warm() -> None:
        with suppress(db.Error):
            # The first message opens the broker's connection.
            nudge(Stage.SCORE)
        _warm(scoring=False)
        db.connection.close()

    tune_process()
    threading.Thread(target=warm, daemon=True).start()


def _warm(*, scoring: bool) -> None:
    t_quantile(2)  # Imports SciPy's functions.
    with suppress(db.Error):
        for track in Track.objects.filter(state=Track.State.OPEN).select_related("edition__version")[:_MOST_TRACKS]:
            if track.edition:
                with suppress(Unavailable, Damaged, OSError):
                    if scoring:
                        track.edition.scorer.warm_up()
                    clusters_of(track.edition.version.test_digest)
    # All of this stays, and the cycle collector need not walk it again and again.
    gc.collect()
    gc.freeze()
