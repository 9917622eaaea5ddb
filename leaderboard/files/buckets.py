"""Private storage in an S3 bucket, for sites whose machines share no disk."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3Storage
from storages.utils import safe_join

from leaderboard.files.failures import Missing, StorageUnavailable
from leaderboard.files.folders import StoredFile
from leaderboard.files.scratch import scratch_file, scratch_folder


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError, RetriesExceededError, OSError) as error:
        raise StorageUnavailable(error) from error


class BucketStorage(S3Storage):
    """Has the methods of `folders.FolderStorage`, and fails as it does."""

    def __init__(self, **options: Any) -> None:
        # A request must be answered soon, and a job tries again by itself.
        config = Config(connect_timeout=5, read_timeout=30, retries={"mode": "standard", "total_max_attempts": 2})
        super().__init__(client_config=config, **options)

    def _save(self, name: str, content: File[Any]) -> str:
        with _failures():
            return super()._save(name, content)

    def reader(self, name: str) -> IO[bytes]:
        """A copy on this machine's disk. django-storages' own file would hold all of a bundle in memory."""
        with ExitStack() as on_failure:
            copy = on_failure.enter_context(scratch_file())
            self._download(name, copy)
            on_failure.pop_all()
        copy.seek(0)
        return copy

    def stream(self, name: str) -> IO[bytes]:
        if not self.exists(name):
            raise Missing(name)
        with _failures():
            return self.bucket.Object(safe_join(self.location, name)).get()["Body"]

    @contextmanager
    def local_path(self, name: str) -> Iterator[Path]:
        with scratch_folder() as folder:
            with (folder / "file").open("wb") as copy:
                self._download(name, copy)
            yield folder / "file"

    def exists(self, name: str) -> bool:
        with _failures():
            if super().exists(name):
                return True
            # S3 answers 404 for a missing bucket too, and that is no file's fault.
            self.bucket.meta.client.head_bucket(Bucket=self.bucket_name)
        return False

    def delete(self, name: str) -> None:
        with _failures():
            super().delete(name)

    def listing(self) -> Iterator[StoredFile]:
        prefix = f"{self.location}/"
        with _failures():
            for found in self.bucket.objects.filter(Prefix=prefix):
                if not found.key.endswith("/"):
                    yield StoredFile(found.key.removeprefix(prefix), found.size, found.last_modified)

    def _download(self, name: str, copy: IO[bytes]) -> None:
        with _failures():
            try:
                self.bucket.download_fileobj(safe_join(self.location, name), copy, Config=self.transfer_config)
                copy.flush()
                return
            except ClientError as error:
                if error.response["ResponseMetadata"]["HTTPStatusCode"] != 404 or self.exists(name):
                    raise
        raise Missing(name)
