"""From a site to a folder's contents. Sets are given in Proctor's own form, so that none is parsed."""

import gzip
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import partial
from typing import Any

import tomlkit
from django.conf import settings
from django.db.models import Model
from zipstream import ZIP_DEFLATED, ZipStream

from grading.limits import MIB
from grading.scorers.program import PUBLIC, REFERENCE, declared
from grading.scorers.program.files import Files, digest_of, read_submission
from leaderboard import files
from leaderboard.benchmarks.datasets import load_whole, whole_file
from leaderboard.benchmarks.models import Benchmark, Edition, ReferenceRow, Track
from leaderboard.catalogue.file import exact, keys, past_entries
from leaderboard.catalogue.file.folders import PARTS
from leaderboard.catalogue.file.tables import NAME
from leaderboard.evaluating.programs import scorer_of, stored_program
from leaderboard.revising.following import same_sets
from leaderboard.revising.judge_names import shown_options

Values = dict[str, Any]
_USUAL: Values = {
    **dict.fromkeys(PARTS, ""),
    "settings": {},
    "labels_public": False,
    **{key: usual for key, (_, _, usual) in keys.SCORING.items()},
    **{key: usual for key, (_, usual) in keys.PROGRAM.items()},
    "metrics": [],
    "references": [],
}


def zipped(benchmark: Benchmark, *, for_operator: bool = False) -> Iterator[bytes]:
    """Only the operator is given a judge's path."""
    writer = _Writer(for_operator)
    writer.add(NAME, tomlkit.dumps(writer.top(benchmark), sort_keys=False).encode())
    archive = ZipStream(compress_type=ZIP_DEFLATED, compress_level=1)
    for name, pieces in writer.contents.items():
        archive.add(iter(pieces()), name)
    return iter(archive)


class _Writer:
    def __init__(self, for_operator: bool) -> None:
        self.for_operator = for_operator
        self.contents: dict[str, Callable[[], Iterable[bytes]]] = {}
        self._places: dict[object, str] = {}

    def add(self, name: str, content: bytes) -> str:
        self.contents[name] = lambda: [content]
        return name

    def top(self, benchmark: Benchmark) -> Values:
        # Images keep the paths by which texts name them, so the rest must keep out of their way.
        images = {each.name: partial(_pieces, each.file) for each in benchmark.images.all()}
        self.contents |= images
        top = self._values(benchmark, keys.BENCHMARK, "") | {"images": list(images)}
        if Edition.objects.filter(track__benchmark=benchmark, private_percent__gt=0).exists():
            top["secret"] = {"file": self.add(self._free("secret", ".txt"), f"{benchmark.secret}\n".encode())}
        top["pages"] = [
            {"slug": page.slug, "title": page.title, "text": self._text(f"pages/{page.slug}", page.text)}
            for page in benchmark.pages.all()
        ]
        top["files"] = list(map(self._hosted, benchmark.hosted_files.all()))
        firsts = {row.slug: row for row in benchmark.tracks.all()}
        top["tracks"] = [self._track(list(row.phases)) for row in firsts.values()]
        return {key: value for key, value in top.items() if value}

    def _hosted(self, hosted: Any) -> Values:
        self.contents[path := self._free(f"files/{hosted.name}")] = partial(_pieces, hosted.file)
        values = {"path": path, "name": hosted.name, "description": hosted.description}
        values |= {"admitted_only": hosted.admitted_only, "opens_with": hosted.opens_with and hosted.opens_with.segment}
        return {key: value for key, value in values.items() if value}

    def _track(self, rows: list[Track]) -> Values:
        track = self._values(rows[0], keys.TRACK, f"{rows[0].slug}/")
        rules = [self._rules(row) for row in rows]
        if not rows[0].phase:
            return track | rules[0] | _unusual(self._data(rows[0]), _USUAL)
        track |= {k: v for k, v in rules[0].items() if k not in keys.DATES and all(each.get(k) == v for each in rules)}
        phases, before = [], dict[str, Any]()
        for row, own in zip(rows, rules, strict=True):
            data = self._data(row)
            phase = self._values(row, keys.PHASE, f"{row.slug}/{row.phase}/") | _unusual(own, track)
            phases.append(phase | (_unusual(data, before) if _follows(row) else {"test": ""} | _unusual(data, _USUAL)))
            before = data
        return track | {"phases": phases}

    def _rules(self, row: Track) -> Values:
        rules = self._values(row, keys.RULES, f"{row.slug}/{row.phase}/")
        if (previous := row.previous_phase) and previous.closes_at == row.opens_at:
            rules.pop("opens", None)
        return _unusual(rules | {"state": str(row.state)}, {"state": Track.State.OPEN})

    def _values(self, row: Model, known: keys.Keys, folder: str) -> Values:
        found: Values = {}
        for key, field in known.items():
            if (value := getattr(row, field.name)) == field.get_default():
                continue
            if isinstance(value, datetime):
                value = value.astimezone(UTC)
            elif field.get_internal_type() == "TextField":
                value = self._text(f"{folder}{key}", value, ".bib" if key == "citation" else ".md")
            found[key] = keys.NONE if value is None else value
        return found

    def _text(self, stem: str, text: str, ending: str = ".md") -> Any:
        """A text of several lines gets a file, unless reading that back would lose its CRs or its byte-order mark."""
        if "\n" not in text or "\r" in text or text[0] == "\ufeff":
            return text
        return {"file": self.add(self._free(stem.replace("//", "/"), ending), text.encode())}

    def _data(self, row: Track) -> Values:
        if (edition := _settled(row)) is None:
            return {}
        version, folder = edition.version, "/".join(filter(None, [row.slug, row.phase]))
        data = {"task": version.scorer_name} | _USUAL
        data["references"] = [_reference(each, version.test_digest) for each in row.references.all()]
        if edition.is_reported:
            if rows := past_entries.rows_of(edition):
                text = json.dumps(rows, ensure_ascii=False, indent=1)
                data[past_entries.KEY] = self.add(self._free(f"{folder}/entries", ".json"), text.encode())
            return data | {"settings": edition.settings}
        data |= {key: getattr(edition, name, None) for key, (name, _, _) in keys.SCORING.items()}
        data["labels_public"] = version.labels_public
        data["questions_public"] = version.questions_public and not version.labels_public
        if edition.program_file:
            return data | self._program(edition, folder)
        chosen = edition.scorer.settings if self.for_operator else shown_options(edition.scorer)
        data["settings"] = {option.key: chosen[option.key] for option in edition.scorer.options}
        for part, digest in (("test", version.test_digest), ("dev", version.dev_digest)):
            if digest and (key := (digest, version.scorer_name)) not in self._places:
                self._places[key] = self._free(f"{folder}/{part}", exact.ENDING)
                self.contents[self._places[key]] = partial(_whole_set, digest)
            data[part] = self._places.get((digest, version.scorer_name), "")
        return data

    def _program(self, edition: Edition, folder: str) -> Values:
        test = load_whole(edition.version.test_digest)
        parts = {
            "program": stored_program(edition.program_file).files,
            "test": test.reference_files,
            "public": test.public_files,
            "ingestion": test.ingestion_files,
            "input": test.input_files,
        }
        if edition.version.dev_digest:
            dev = load_whole(edition.version.dev_digest)
            halves = {REFERENCE: dev.reference_files, PUBLIC: dev.public_files}
            both = {top + name: content for top, half in halves.items() for name, content in half.items()}
            parts["dev"] = both if dev.public_files else dev.reference_files
        if edition.example_file:
            with files.local_path(edition.example_file) as path:
                expected = edition.ingestion.get("code") or scorer_of(edition).expected
                parts["example"] = read_submission(path, "", expected, settings.LIMITS)
        data: Values = {part: self._folder(f"{folder}/{part}", held) for part, held in parts.items() if held}
        data |= {key: edition.settings[key] for key in keys.PROGRAM if key in edition.settings}
        usual = (declared(each["key"]) for each in edition.settings["metrics"])
        data["metrics"] = [
            {"key": plain["key"]} | _unusual({key: each[key] for key in plain}, plain)
            for each, plain in zip(edition.settings["metrics"], usual, strict=True)
        ]
        return data

    def _folder(self, name: str, held: Files) -> str:
        if (digest := digest_of(held)) not in self._places:
            self._places[digest] = self._free(name)
            for inner, content in held.items():
                self.add(f"{self._places[digest]}/{inner}", content)
        return self._places[digest]

    def _free(self, stem: str, ending: str = "") -> str:
        """A name that is neither a file nor a folder yet, and lies in no folder that a program is given."""
        name = stem + ending
        while any(f"{each}/".startswith(f"{name}/") or name.startswith(f"{each}/") for each in self._taken()):
            name = f"_{name}"
        return name

    def _taken(self) -> list[str]:
        return [NAME, *self.contents, *self._places.values()]


def _settled(row: Track) -> Edition | None:
    """The edition that the board will switch to by itself, or else its present one."""
    return row.editions.filter(state=Edition.State.PREPARING, switch_when_ready=True).first() or row.edition


def _follows(row: Track) -> bool:
    if not (row.keeps_test_set and (previous := row.previous_phase)):
        return False
    own, earlier = _settled(row), _settled(previous)
    return same_sets(own.version, earlier.version) if own and earlier else own == earlier


def _unusual(values: Mapping[str, Any], usual: Mapping[str, Any]) -> Values:
    return {key: value for key, value in values.items() if key not in usual or usual[key] != value}


def _reference(row: ReferenceRow, digest: str) -> Values:
    values = {name: getattr(row, name) for name in ("system", "source", "url", "split", "human", "scores", "slices")}
    values["test_digest"] = "" if row.test_digest == digest else row.test_digest
    return {key: value for key, value in values.items() if value}


def _pieces(name: str) -> Iterator[bytes]:
    with files.reading(name) as content:
        yield from iter(partial(content.read, MIB), b"")


def _whole_set(digest: str) -> Iterator[bytes]:
    with files.reading(whole_file(digest)) as stored, gzip.open(stored) as content:
        yield from iter(partial(content.read, MIB), b"")
