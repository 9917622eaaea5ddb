"""Saving a download, which is whole or not there."""

import hashlib
from pathlib import Path

from grading.problems import BadInput, Unavailable
from leaderboard.cli.client.connection import Connection


def save(site: Connection, route: str, output: Path | None, sha256: str = "") -> Path:
    """Under the name that the site suggests, unless there is an `output`. Only that replaces a file."""
    with site.download(route) as (name, chunks):
        target, digest = output or Path(name), hashlib.sha256()
        draft = target.parent / f".{target.name}.part"
        try:
            if not output and target.exists():
                raise BadInput(f"{target} exists. To replace it, add: --output {target}")
            with draft.open("wb") as out:
                try:
                    for chunk in chunks:
                        out.write(chunk)
                        digest.update(chunk)
                    out.flush()
                    if sha256 and digest.hexdigest() != sha256:
                        raise Unavailable("The download does not match its checksum, so it is not saved. Try again.")
                    draft.replace(target)
                finally:
                    draft.unlink(missing_ok=True)
        except OSError as error:
            raise BadInput(f"{target} cannot be written: {error.strerror}.") from None
    return target
