"""How much input is read before it is refused."""

from dataclasses import dataclass

MIB = 1024**2
GIB = 1024**3


@dataclass(frozen=True)
class Limits:
    """Sizes are of the unpacked content."""

    predictions_bytes: int = 256 * MIB
    json_depth: int = 64
    json_containers: int = 5_000_000
    answer_records: int = 2_000_000
    answer_characters: int = 100_000
    dataset_bytes: int = 2 * GIB
    archive_files: int = 1000
    bundle_bytes: int = 32 * GIB
    bundle_files: int = 20_000
    predictions_memory: int = 640 * MIB
    hosted_bytes: int = 4 * GIB

    @property
    def folder_bytes(self) -> int:
        """Of a whole benchmark that is sent as one archive."""
        return self.dataset_bytes + self.hosted_bytes


DEFAULT_LIMITS = Limits()


def describe_size(size: int) -> str:
    for unit, name in ((GIB, "GiB"), (MIB, "MiB"), (1024, "KiB")):
        if size >= unit:
            return f"{round(size / unit, 1):g} {name}"
    return f"{size} bytes"
