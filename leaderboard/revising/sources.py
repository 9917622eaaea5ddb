"""What is remembered of the files that a test set was read from, which are not kept themselves.

It is stored beside the set, once for each benchmark. It only fills in a form and gives warnings, so a set may lack it.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath

from grading.archives import is_litter
from grading.limits import MIB
from leaderboard import files
from leaderboard.benchmarks.models import Track


@dataclass(frozen=True)
class Source:
    """`fields` are those that the organiser chose, as ROLE=PATH. `checksums` are those of `checksums_in`."""

    fields: Sequence[str]
    checksums: Sequence[str]


def checksums_in(path: Path, name: str = "") -> dict[str, str]:
    """The checksum of a file, and of each member if it is a zip, to the name of what has it. Empty files have none.

    A checksum is a size and a CRC. A zip lists those, so nothing is unpacked.
    """
    crc = 0
    with path.open("rb") as content:
        for piece in iter(partial(content.read, MIB), b""):
            crc = zlib.crc32(piece, crc)
    found = [(path.stat().st_size, crc, name or path.name)]
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError), zipfile.ZipFile(path) as archive:
        members = (each for each in archive.infolist() if not is_litter(PurePosixPath(each.filename)))
        found += [(each.file_size, each.CRC, each.filename) for each in members]
    return {f"{size}:{crc}": owner for size, crc, owner in found if size}


def remember(benchmark_id: int, test_digest: str, source: Source) -> None:
    files.save(_name(benchmark_id, test_digest), BytesIO(json.dumps(asdict(source)).encode()))


def sources_of(track: Track) -> Iterator[Source]:
    """Of its versions, the latest first. One that only corrects labels has none of its own."""
    for digest in dict.fromkeys(track.versions.reverse().values_list("test_digest", flat=True)):
        with suppress(files.Damaged, ValueError), files.reading(_name(track.benchmark_id, digest)) as stored:
            yield Source(**json.load(stored))


def _name(benchmark_id: int, test_digest: str) -> str:
    return f"datasets/{test_digest}/source-{benchmark_id}"
