"""Stored files whose format carries its own checksums: gzip, and NumPy's zip of arrays."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from grading.archives import DAMAGE
from leaderboard import files


@contextmanager
def unpacking(name: str) -> Iterator[IO[bytes]]:
    """The block only parses the file. If it cannot, that raises `Damaged`."""
    with files.reading(name) as source:
        try:
            yield source
        # gzip's checksum comes last, so a parser may first meet anything at all.
        except (*DAMAGE, RuntimeError, LookupError, TypeError, AttributeError) as error:
            raise files.Damaged(name) from error


def load_arrays(name: str) -> dict[str, NDArray[Any]]:
    with unpacking(name) as source:
        with zipfile.ZipFile(source) as archive:
            # NumPy may stop before a checksum. And a damaged index can turn the later arrays into a comment.
            if archive.testzip() or any(each.comment for each in archive.infolist()) or not archive.infolist():
                raise files.Damaged(name)
        source.seek(0)
        with np.load(source) as stored:
            return dict(stored)
