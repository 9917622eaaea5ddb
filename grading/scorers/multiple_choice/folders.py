"""Sets that are published as a folder: MMLU's tables with no header, one for each subject, and RACE's articles."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile
from typing import Any

from grading.limits import MIB, Limits
from grading.problems import BadInput, Problem, warning
from grading.reading.archives import Member, members
from grading.reading.report import counted, examples, quote
from grading.reading.tables import DELIMITERS, csv
from grading.reading.text import Text, open_text
from grading.scorers.choices import letters

SPLIT = re.compile(r"(?:^|[/_])(test|val|dev|train)(?=/|\.csv$)")
# The limit on an archive's files is multiplied by this, since RACE's test set alone has 1,407.
MORE_FILES = 10
Rows = list[dict[str, Any]]


@contextmanager
def as_one_file(path: Path, limits: Limits) -> Iterator[tuple[Path, list[Problem]]]:
    """Such a set as JSON Lines, with what an organiser should know. Any other file stays as it is."""
    files, others = _files_in(path, limits)
    if not files:
        yield path, []
        return
    if len(splits := sorted({found[-1] for name in files if (found := SPLIT.findall(name))})) > 1:
        raise BadInput(f"The archive holds several splits: {examples(splits)}. Pack the folder of only one.")
    kinds = {PurePosixPath(name).suffix for name in files}
    if unread := [name for name in others if PurePosixPath(name).suffix in kinds and "readme" not in name.lower()]:
        raise BadInput(f"{quote(unread[0])} is not laid out as the archive's other files are. Mend or remove it.")
    remarks = [warning(f"{counted(len(files), 'file')} are read as one set.")] * (len(files) > 1)
    if others:
        remarks.append(warning(f"These files are left out: {examples(others)}."))
    if any("choices" in rows[0] for rows in files.values()):
        remarks.append(warning("There is no header, so a row is read as a question, its choices and the right letter."))
    with NamedTemporaryFile("w") as out:
        for name, rows in sorted(files.items()):
            out.writelines(f"{json.dumps(row)}\n" for row in _named(rows, name, alone=len(files) == 1))
        out.flush()
        yield Path(out.name), remarks


def _files_in(path: Path, limits: Limits) -> tuple[dict[str, Rows], list[str]]:
    """The rows of each file of those two kinds, and the names of the others."""
    files, others = {}, []
    for member in members(path, limits.dataset_bytes, replace(limits, archive_files=MORE_FILES * limits.archive_files)):
        if rows := _rows_in(member):
            files[member.name] = rows
        else:
            others.append(member.name)
    return files, others


def _rows_in(member: Member) -> Rows:
    with suppress(BadInput, ValueError, RecursionError):
        text = open_text(member.content)
        if not text.head().startswith(("{", "[{")):
            return next(filter(None, (_headless(text, each) for each in DELIMITERS)), [])
        if member.name.endswith(".txt") and member.content.seek(0, 2) < MIB:
            article = json.loads("".join(text.chunks()))
            return [article] if isinstance(article, dict) and {"article", "questions"} <= article.keys() else []
    return []


def _headless(text: Text, delimiter: str) -> Rows:
    rows: Rows = []
    try:
        for cells in csv.reader(text.lines(), delimiter=delimiter, strict=True):
            while cells and not cells[-1].strip():
                cells.pop()
            if not cells:
                continue
            # A header may end with a letter too, as "question,A,B,C" does.
            if (
                len(cells) < 4
                or cells[-1].strip() not in letters(len(cells) - 2)
                or ("question" in map(str.lower, cells[:3]) and not rows)
            ):
                return []
            rows.append({"question": cells[0], "choices": cells[1:-1], "answer": cells[-1].strip()})
    except csv.Error:
        return []
    return rows if len({len(row["choices"]) for row in rows}) == 1 else []


def _named(rows: Rows, name: str, *, alone: bool) -> Rows:
    """A file's name gives MMLU's subject, and its folder RACE's level."""
    place = PurePosixPath(name)
    if "article" in rows[0]:
        return [row | {"level": place.parent.name} if place.parent.name in ("middle", "high") else row for row in rows]
    subject = SPLIT.sub("", place.name).removesuffix(place.suffix)
    return rows if alone else [{"id": f"{subject}-{at}", "subject": subject} | row for at, row in enumerate(rows)]
