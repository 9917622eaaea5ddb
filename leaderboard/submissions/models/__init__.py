from leaderboard.submissions.models.checks import Check
from leaderboard.submissions.models.entries import BARRED, Submission, System
from leaderboard.submissions.models.evaluations import PARTIAL, UNGRADED, Evaluation, SliceTotal, SubTrackTotal
from leaderboard.submissions.models.runs import Run, SandboxReport

__all__ = [
    "BARRED",
    "PARTIAL",
    "UNGRADED",
    "Check",
    "Evaluation",
    "Run",
    "SandboxReport",
    "SliceTotal",
    "SubTrackTotal",
    "Submission",
    "System",
]
