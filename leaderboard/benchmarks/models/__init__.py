from leaderboard.benchmarks.models.editions import DatasetVersion, Edition, JudgeAudit
from leaderboard.benchmarks.models.materials import Acceptance, HostedFile, Image, Page
from leaderboard.benchmarks.models.records import AuditEvent, Contact, ReferenceRow
from leaderboard.benchmarks.models.tracks import Admission, Benchmark, Marker, Track

__all__ = [
    "Acceptance",
    "Admission",
    "AuditEvent",
    "Benchmark",
    "Contact",
    "DatasetVersion",
    "Edition",
    "HostedFile",
    "Image",
    "JudgeAudit",
    "Marker",
    "Page",
    "ReferenceRow",
    "Track",
]
