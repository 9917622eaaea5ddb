"""From a folder to a benchmark's spec. The datasets are read here, and nothing is stored."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from django.conf import settings
from django.core.exceptions import ValidationError
from pydantic import Field, FiniteFloat

from grading.datasets import Dataset
from grading.problems import BadInput
from grading.reading.items import in_a_form
from grading.reading.report import quote
from grading.scorers import REPORTED, get_scorer, scorer_classes
from grading.scorers.program import COMPUTATIONS, ProgramScorer, declared
from grading.scorers.program.scores import in_order
from leaderboard.benchmarks.models import HostedFile, Page, ReferenceRow
from leaderboard.benchmarks.models.tracks import WEB_ADDRESS
from leaderboard.catalogue.file import exact, keys, past_entries
from leaderboard.catalogue.file.folders import PARTS, PROGRAM_ONLY, Folder
from leaderboard.catalogue.file.keys import values_in
from leaderboard.catalogue.file.tables import MOST_ROWS, Table, tracks_in
from leaderboard.catalogue.specs import TEXTS, BenchmarkSpec, HostedSpec, Link, ProgramSpec, PublishedResult, TrackSpec
from leaderboard.revising.places import about
from leaderboard.revising.reading import Reader

_TOP = (*keys.BENCHMARK, "secret", "images", "pages", "files", "defaults", "tracks")
_OF_TRACK = (*keys.TRACK, *keys.RULES, *keys.DATA, "phases")
_OF_PHASE = (*keys.PHASE, *keys.RULES, *keys.DATA)
_Name = Annotated[str, Field(max_length=100)]
_METRIC = {
    "key": _Name,
    "label": _Name,
    "lower_is_better": bool,
    "digits": Annotated[int, Field(ge=0, le=9)],
    "percent": bool,
}


def read_folder(folder: Folder) -> BenchmarkSpec:
    """Raises `BadInput`."""
    top = folder.top.allow(_TOP)
    top.table("defaults").allow([key for key in _OF_TRACK if key != "slug"])
    fields = values_in(top, {key: each for key, each in keys.BENCHMARK.items() if key != "links"}, folder)
    rows = [row for track in tracks_in(top) for row in _rows_of(track.allow(_OF_TRACK), folder)]
    if len(rows) > MOST_ROWS:
        raise top.refusal("tracks", f"There are more than {MOST_ROWS} tracks and phases, which is the limit.")
    pages = [_fields_of(Page, each, ["slug", "title", "text"], folder) for each in top.tables("pages", "page")]
    images = {name: folder.path(top, "images", name) for name in top.take("images", list[str], [])}
    if fields["logo"] not in ("", *images):
        raise top.refusal("logo", 'Name one of the "images".')
    texts, sets = {name: fields.pop(name) for name in ("slug", *TEXTS)}, _Sets(folder)
    return BenchmarkSpec(
        **texts,
        fields=fields,
        links=tuple(map(_link, top.tables("links", "link"))),
        pages={page.pop("slug"): page for page in pages},
        images=images,
        files=_hosted(top, folder, [spec for spec, _ in rows]),
        secret=_secret(top, folder),
        tracks=tuple(sets.added_to(spec, table) for spec, table in rows),
    )


def _fields_of(model: Any, table: Table, names: list[str], folder: Folder, *others: str) -> dict[str, Any]:
    return values_in(table.allow([*names, *others]), {name: model._meta.get_field(name) for name in names}, folder)


def _link(table: Table) -> Link:
    try:
        WEB_ADDRESS(url := table.allow(["label", "url"]).take("url", str))
    except ValidationError:
        raise table.refusal("url", "Give an address that starts with https:// or http://.") from None
    return Link(table.take("label", str, url), url)


def _secret(top: Table, folder: Folder) -> str:
    secret = folder.text(top, "secret").strip() if "secret" in top else ""
    if "secret" in top and not 32 <= len(secret) <= 64:
        raise top.refusal("secret", "It has 32 to 64 characters. Leave it out, and the site draws one.")
    return secret


def _hosted(top: Table, folder: Folder, tracks: list[TrackSpec]) -> tuple[HostedSpec, ...]:
    # A track's slug alone means its first phase.
    segments = {"": ""} | {name: each.segment for each in reversed(tracks) for name in (each.slug, each.segment)}
    found: dict[str, HostedSpec] = {}
    for table in top.tables("files", "file"):
        fields = _fields_of(HostedFile, table, ["description", "admitted_only"], folder, "path", "name", "opens_with")
        path, opens_with = folder.path(table, "path"), table.take("opens_with", str, "")
        if (name := table.take("name", str, path.name)) in found:
            raise table.refusal("name", f"Another file has the name {quote(name)}.")
        if opens_with not in segments:
            raise table.refusal("opens_with", f"There is no track or phase {quote(opens_with)}. Write TRACK@PHASE.")
        found[name] = HostedSpec(name, path, opens_with=segments[opens_with], **fields)
    return tuple(found.values())


def _rows_of(track: Table, folder: Folder) -> Iterator[tuple[TrackSpec, Table]]:
    """A spec without data for the track or each of its phases, with the table of its own and its inherited keys."""
    whole = values_in(track, keys.TRACK, folder)
    texts = {name: whole.pop(name) for name in ("slug", "title", "description")}
    phases = track.tables("phases", "phase")
    if phases and (dated := [key for key in keys.DATES if key in track]):
        raise track.refusal(dated[0], "A track with phases has no dates of its own. Give them to its phases.")
    rules, data = (_among(track, names) for names in (keys.RULES, keys.DATA))
    inherited = data
    for number, own in enumerate(phases or [track]):
        if phases and not own.allow(_OF_PHASE).take("slug", str):
            raise own.refusal("slug", "Each phase needs one, such as evaluation.")
        # Published results are of one test set, so a phase with its own does not take the track's.
        table = own.over(rules | (data | {"references": []} if "test" in own else inherited))
        inherited = _among(table, keys.DATA)
        fields = values_in(own if phases else Table({}), keys.PHASE, folder) | values_in(table, keys.RULES, folder)
        if "state" not in table:
            del fields["state"]
        keeps = bool(number) and not _among(own, keys.SETS)
        spec = TrackSpec(**texts, scorer="", settings={}, test=Dataset(()), phase=fields["phase"], keeps_test_set=keeps)
        yield replace(spec, rules=whole | fields), table


def _among(table: Table, names: Any) -> dict[str, Any]:
    return {key: value for key, value in table.values.items() if key in names}


class _Sets:
    """Reads each file once, however many phases are graded on it."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._read: dict[object, tuple[Dataset, Reader]] = {}

    def added_to(self, spec: TrackSpec, table: Table) -> TrackSpec:
        if table.values.get("task") != REPORTED and not table.take("test", str, ""):
            if "task" in table and "test" not in table:
                raise table.refusal("test", 'Name the test set, or write test = "" if it is to be uploaded later.')
            return spec
        if (task := table.take("task", str)) not in (*scorer_classes(), REPORTED):
            known = ", ".join([*scorer_classes(), REPORTED])
            raise table.refusal("task", f"{quote(task)} is not a task here. Choose one of: {known}.")
        spec = replace(
            spec,
            scorer=task,
            settings=_settings(table.table("settings"), task),
            labels_public=table.take("labels_public", bool, False),
            scoring={name: table.take(key, kind, usual) for key, (name, kind, usual) in keys.SCORING.items()},
            published=tuple(self._reference(each) for each in table.tables("references", "reference")),
        )
        if task != REPORTED:
            advice = f'This is only for task = "{REPORTED}". The console imports entries beside a test set.'
            _refuse_any(table, [past_entries.KEY], advice)
            spec = replace(spec, test_path=self.folder.path(table, "test", or_folder=True))
        if task == ProgramScorer.name:
            _refuse_any(table, ["fields"], "A scoring program reads the files itself.")
            return replace(spec, program=self._program(table))
        _refuse_any(table, [*PROGRAM_ONLY, *keys.PROGRAM, "metrics"], 'This is only for task = "program".')
        if task == REPORTED:
            _refuse_any(table, ["test", "dev", "fields", *keys.SCORING], "A board of reported scores has no dataset.")
            return replace(spec, past_entries=past_entries.past_entries_in(table, self.folder))
        chosen = table.take("fields", dict[str, str | list[str]], {}).items()
        fields = [f"{role}={path}" for role, paths in chosen for path in ([paths] if isinstance(paths, str) else paths)]
        read = {part: self._set(table, part, task, fields) for part in ("test", "dev") if table.take(part, str, "")}
        readings = [(f"{part} set", each) for part, (_, reader) in read.items() for each in reader.readings.values()]
        return replace(
            spec,
            test=read["test"][0],
            dev=read["dev"][0] if "dev" in read else None,
            warnings=tuple(each for _, reader in read.values() for each in reader.problems),
            readings={"readings": [(what, asdict(each)) for what, each in readings]},
            scoring={**spec.scoring, "chosen_fields": fields},
        )

    def _set(self, table: Table, part: str, task: str, fields: list[str]) -> tuple[Dataset, Reader]:
        path = self.folder.path(table, part, or_folder=True)
        if (key := (task, path, *fields)) not in self._read:
            reader = Reader(get_scorer(task), reworded=partial(in_a_form, advice='add {role} = "{path}" to "fields".'))
            if (dataset := _read_set(reader, path, str(path.relative_to(self.folder.root)), fields)) is None:
                raise BadInput(reader.problems)
            self._read[key] = dataset, reader
        return self._read[key]

    def _program(self, table: Table) -> ProgramSpec:
        table.take("program", str)
        parts = {part: self.folder.path(table, part, or_folder=True) for part in PARTS if table.take(part, str, "")}
        metrics = [
            declared(**{key: each.take(key, _METRIC[key]) for key in ("key", *each.allow(_METRIC).values)})
            for each in table.tables("metrics", "metric")
        ]
        if len({each["key"] for each in metrics} - {""}) < len(metrics):
            raise table.refusal("metrics", "Each needs a key of its own.")
        request = {key: table.take(key, kind, usual) for key, (kind, usual) in keys.PROGRAM.items()}
        for key, formula in request["computed"].items():
            if len(formula) != 1 or not formula.keys() <= COMPUTATIONS.keys() or not all(formula.values()):
                raise table.refusal(
                    "computed", f"Give {quote(key)} one of {', '.join(COMPUTATIONS)}, with a list of keys."
                )
        in_order(request["computed"])
        return ProgramSpec(parts, request | {"metrics": metrics})

    def _reference(self, table: Table) -> PublishedResult:
        texts = ["system", "source", "url", "split", "human"]
        return PublishedResult(
            **_fields_of(ReferenceRow, table, texts, self.folder, "scores", "slices", "test_digest"),
            scores=table.take("scores", dict[str, FiniteFloat]),
            slices=table.take("slices", dict[str, dict[str, FiniteFloat]], {}),
            test_digest=table.take("test_digest", Annotated[str, Field(max_length=64)], ""),
        )


def _read_set(reader: Reader, path: Path, name: str, fields: list[str]) -> Dataset | None:
    if not path.name.endswith(exact.ENDING):
        return reader.read_noting_rest(path, f"in {name}", fields)
    with about(f"in {name}"):
        return exact.read_exact(reader.scorer, path, settings.LIMITS)


def _settings(table: Table, task: str) -> Mapping[str, Any]:
    if task == REPORTED:
        return table.values
    kinds = {option.key: type(option.default) for option in scorer_classes()[task].options}
    return {key: table.take(key, kinds[key]) for key in table.allow(kinds).values}


def _refuse_any(table: Table, names: list[str], reason: str) -> None:
    if given := [key for key in names if table.values.get(key)]:
        raise table.refusal(given[0], reason)
