"""Receiving files. Django puts no limit on a file's size, so the bytes are counted here."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.http import HttpRequest

from grading.limits import MIB, describe_size
from grading.problems import BadInput
from leaderboard.benchmarks import phases
from leaderboard.benchmarks.access import organises_any, visible_tracks


@dataclass(frozen=True)
class Upload:
    """A whole file on this machine, and what its sender called it."""

    path: Path
    name: str

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def sha256(self) -> str:
        with self.path.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()


class LimitedUploadHandler(TemporaryFileUploadHandler):
    """Writes to the scratch folder, and stops writing at the limit. `received` then refuses the file."""

    chunk_size = MIB

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.limit = _limit(self.request) if self.request else 0

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        if start + len(raw_data) <= self.limit:
            self.file.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile[Any] | None:
        self.file.limit = self.limit  # type: ignore[attr-defined]
        return super().file_complete(file_size)


def received(file: UploadedFile[Any]) -> Upload:
    """The only way to a file of a request."""
    assert isinstance(file, TemporaryUploadedFile)
    size, limit = file.size or 0, file.limit  # type: ignore[attr-defined]
    if size > limit:
        raise BadInput(f"The file is too large: it has {describe_size(size)}, and the limit is {describe_size(limit)}.")
    return Upload(Path(file.temporary_file_path()), file.name or "upload")


def _limit(request: HttpRequest) -> int:
    if not request.user.is_authenticated or not request.resolver_match:
        return 0
    if request.resolver_match.view_name in ("console:hosted-files", "console:hosted-file"):
        return int(settings.LIMITS.hosted_bytes)
    if request.resolver_match.url_name in ("apply", "apply_folder") and organises_any(request.user):
        return int(settings.LIMITS.folder_bytes)
    if request.resolver_match.namespace == "console":
        return int(max(settings.LIMITS.dataset_bytes, settings.LIMITS.predictions_bytes))
    address = request.resolver_match.kwargs
    track = phases.find(visible_tracks(request.user), address.get("benchmark", ""), address.get("track", ""))
    return track.upload_limit if track else int(settings.LIMITS.predictions_bytes)
