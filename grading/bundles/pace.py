"""How long a bundle would take on the test set, judging by the dev set."""

from collections.abc import Callable

# Start-up varies from run to run, and a small dev set magnifies any error. This errs in the model's favour.
_START_ALLOWANCE = 1.5


def projected_seconds(dev_seconds: float, growth: float, limit: float, time_start: Callable[[], float]) -> float:
    """`growth` is the number of test questions for each dev question.

    Loading a model takes as long for ten questions as for ten thousand. So where the plain proportion would pass the
    limit, `time_start` is asked to time a run on one question, and only the rest is scaled.
    """
    if dev_seconds * growth <= limit:
        return dev_seconds * growth
    start = min(_START_ALLOWANCE * time_start(), dev_seconds)
    return start + (dev_seconds - start) * growth
