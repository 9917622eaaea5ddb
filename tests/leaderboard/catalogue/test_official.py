import csv
import gzip
import hashlib
import json
import shutil
import tarfile
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace

import pytest

from grading.problems import BadInput
from grading.scorers.expmrc import punkt
from grading.scorers.open_qa import OpenQAScorer
from leaderboard.catalogue import upstream
from leaderboard.catalogue.official import expmrc, official_benchmark
from leaderboard.catalogue.official.exams import CHECKSUMS, TEST_SIZES, TRANSLATIONS
from tests.leaderboard.making import json_lines


def build(name, source, downloads=None, judge=None, with_paragraphs=False):
    return official_benchmark(
        name,
        source=source,
        downloads=downloads,
        judge=judge,
        with_paragraphs=with_paragraphs,
        progress=lambda description: nullcontext(lambda done, total: None),
    )


def table(path, **options):
    return list(csv.DictReader(path.read_text().splitlines(), **options))


def rows_of(path):
    with tarfile.open(path) as packed:
        return list(map(json.loads, packed.extractfile(packed.getmembers()[-1])))


@pytest.fixture(scope="module")
def exams(reference_data):
    return build("exams", reference_data)


def pinned_addresses(reference_data):
    sources = table(reference_data / "sources.tsv", delimiter="\t")
    return {f"/{row['repository']}/{row['commit']}/{row['path']}" for row in sources}


@pytest.fixture
def paragraphs(reference_data, tmp_path, monkeypatch):
    """A clone's layout. Each set is a part of a small real file, and all of that is its file with paragraphs."""
    root, real = tmp_path / "data" / "exams", reference_data / "exams/cross-lingual"
    rows = rows_of(real / "dev_it.jsonl.tar.gz")
    parts = {"multilingual/test": rows[:100], "multilingual/dev": rows[240:], "cross-lingual/test": rows[200:50:-1]}
    for name, part in parts.items():
        track, split = name.split("/")
        (root / track / "with_paragraphs").mkdir(parents=True, exist_ok=True)
        (root / f"{name}.jsonl.tar.gz").write_bytes(json_lines(part))
        monkeypatch.setitem(CHECKSUMS, (track, split), hashlib.sha256(json_lines(part)).hexdigest())
        shutil.copyfile(
            real / "with_paragraphs/dev_it_with_para.jsonl.tar.gz",
            root / track / "with_paragraphs" / f"{split}_with_para.jsonl.tar.gz",
        )
    (root / "parallel_questions.jsonl").write_text(json.dumps({rows[0]["id"]: [rows[1]["id"]]}))
    monkeypatch.setattr("leaderboard.catalogue.official.exams.TRANSLATIONS", replace(TRANSLATIONS, sha256=None))
    return tmp_path


def test_exams_has_both_tracks_with_translations_clustered(exams):
    multilingual, cross = exams.tracks
    assert (multilingual.slug, len(multilingual.test), len(multilingual.dev)) == ("multilingual", 13_510, 2_672)
    assert (cross.slug, len(cross.test), cross.settings) == ("cross-lingual", 19_736, {"cross_lingual": True})
    assert {track.slug: len(track.test) for track in exams.tracks} == TEST_SIZES
    sizes = Counter(item.cluster for item in multilingual.test.items)
    assert sum(size for size in sizes.values() if size > 1) >= 6_346
    assert any("@" in str(problem) and "multilingual/test" in str(problem) for problem in multilingual.warnings)


def test_exams_quotes_the_paper_under_the_boards_language_names(exams, reference_data):
    track, rows = exams.tracks[0], table(reference_data / "published/exams.csv")
    for result, row in zip(track.published, rows, strict=True):
        assert (result.system, result.scores, result.split) == (row["system"], {"accuracy": float(row["all"])}, "")
        languages = result.slices["language"]
        assert set(languages) == {item.slices["language"] for item in track.test.items}
        assert list(languages.values()) == [float(figure) for figure in list(row.values())[1:-1]]
        assert (languages["Albanian"], languages["Croatian"]) == (float(row["sq"]), float(row["hr"]))


def test_exams_takes_each_tracks_questions_from_its_plain_file_and_only_the_paragraphs_from_the_other(paragraphs):
    path = paragraphs / "data/exams/multilingual/with_paragraphs/test_with_para.jsonl.tar.gz"
    rows = rows_of(path)
    path.write_bytes(json_lines(row | {"answerKey": "A"} for row in rows))
    expected = {row["id"]: [choice["para"] for choice in row["question"]["choices"]] for row in rows}
    both = zip(build("exams", paragraphs).tracks, build("exams", paragraphs, with_paragraphs=True).tracks, strict=True)
    for (plain, track), size in zip(both, (100, 150), strict=True):
        assert (len(track.test), track.test.without_context()) == (size, plain.test)
        assert all(item.context == {"paragraphs": expected[item.id]} for item in track.test.items)
        assert "Its SHA-256 is" in track.warnings[0].message


def test_exams_is_downloaded_from_its_pinned_commit(paragraphs, host, reference_data):
    for path in paragraphs.rglob("*.jsonl*"):
        host.files[f"/{path.relative_to(paragraphs).as_posix()}"] = path.read_bytes()
    tracks = build("exams", None, paragraphs / "downloads").tracks
    assert [(len(track.test), track.labels_public) for track in tracks] == [(100, True), (150, True)]
    assert len(host.asked) == 4 and set(host.asked) <= pinned_addresses(reference_data)


def test_exams_is_refused_if_a_question_lacks_its_paragraphs_or_they_are_for_other_choices(paragraphs):
    path = paragraphs / "data/exams/multilingual/with_paragraphs/test_with_para.jsonl.tar.gz"
    _, bare, other, *rest = rows_of(path)
    bare["question"]["choices"] = [choice | {"para": ""} for choice in bare["question"]["choices"]]
    other["question"]["choices"][0]["text"] = "Another"
    path.write_bytes(json_lines([bare, other, *rest]))
    with pytest.raises(BadInput, match=r"multilingual/with_paragraphs/test.* of 3 of this set's 100 questions"):
        build("exams", paragraphs, with_paragraphs=True)


def test_an_unverified_file_that_cannot_be_read_is_named(paragraphs):
    (paragraphs / "data/exams/multilingual/with_paragraphs/dev_with_para.jsonl.tar.gz").write_text("<html>")
    with pytest.raises(BadInput, match=r"dev_with_para\.jsonl\.tar\.gz"):
        build("exams", paragraphs, with_paragraphs=True)


def test_expmrc_has_four_tracks_and_keeps_the_papers_test_figures_apart(reference_data):
    tracks = build("expmrc", reference_data / "expmrc").tracks
    assert [track.slug for track in tracks] == ["squad", "cmrc2018", "race", "c3"]
    assert [len(track.test) for track in tracks] == [501, 515, 561, 505]
    quoted = [(track.slug, result) for track in tracks for result in track.published]
    for (slug, result), row in zip(quoted, table(reference_data / "published/expmrc.csv"), strict=True):
        assert (slug, result.system) == (row.pop("subset"), row.pop("system"))
        assert result.scores == {key: float(figure) for key, figure in row.items()}
        assert (result.split, result.human) == ("unreleased test set", "Human" in result.system)


def test_expmrc_imports_with_a_warning_when_punkt_cannot_be_fetched(reference_data, monkeypatch):
    monkeypatch.setattr(punkt, "find_punkt", lambda: None)
    monkeypatch.setattr(expmrc, "fetch_punkt", lambda: punkt.fetch_punkt(f"{upstream.RAW_FILES}/punkt_tab.zip"))
    problem = build("expmrc", reference_data).tracks[0].warnings[-1]
    assert problem.severity == "warning"
    assert "Punkt model could not be downloaded" in problem.message


@pytest.mark.parametrize(("judge", "chosen"), [(None, OpenQAScorer().judge), ("none", "none"), ("a/b", "a/b")])
def test_nq_open_takes_the_judge_given(reference_data, judge, chosen):
    (track,) = build("nq-open", reference_data / "open-qa", judge=judge).tracks
    assert (track.slug, len(track.test), track.settings["judge"], track.labels_public) == ("dev", 3_610, chosen, True)


@pytest.mark.parametrize(("name", "folder"), [("expmrc", "expmrc"), ("nq-open", "open-qa")])
def test_a_benchmark_is_downloaded_from_its_pinned_commit(name, folder, host, reference_data, tmp_path):
    host.files = {f"/{path.name}": path.read_bytes() for path in (reference_data / folder).glob("*.json*")}
    benchmark = build(name, None, tmp_path)
    assert host.asked and set(host.asked) <= pinned_addresses(reference_data)
    assert benchmark.slug == name
    assert all(track.labels_public for track in benchmark.tracks)


@pytest.mark.parametrize(
    ("name", "with_paragraphs", "message"), [("squad", False, "exams, expmrc, nq-open"), ("expmrc", True, "Only exams")]
)
def test_a_request_that_makes_no_sense_is_refused(tmp_path, name, with_paragraphs, message):
    with pytest.raises(BadInput, match=message):
        build(name, tmp_path, with_paragraphs=with_paragraphs)


def test_xquad_takes_the_languages_that_a_folder_has_each_with_its_rules(reference_data):
    tracks = build("xquad", reference_data).tracks
    assert [(track.slug, track.settings["language"], len(track.test)) for track in tracks] == [
        (code, code, 1190) for code in ("en", "ar", "zh", "de")
    ]
    assert "xquad.th.json" in tracks[0].warnings[0].message


def test_a_packed_file_is_checked_by_what_it_holds(reference_data, tmp_path):
    shutil.copyfile(reference_data / "squad/xquad.de.json.gz", tmp_path / "xquad.en.json.gz")
    with pytest.raises(BadInput, match="is not the official"):
        build("xquad", tmp_path)


def test_squad_and_xquad_are_downloaded_from_their_pinned_commits(host, reference_data, tmp_path):
    for name in ("dev-v2.0.json", "xquad.en.json"):
        host.files[f"/{name}"] = gzip.decompress((reference_data / f"squad/{name}.gz").read_bytes())
    (track,) = build("squad-2.0", None, tmp_path).tracks
    assert (len(track.test), "not verified" in track.warnings[0].message) == (11_873, True)
    with pytest.raises(BadInput, match=r"xquad\.ar\.json: HTTP 404"):
        build("xquad", None, tmp_path)
    pinned = {(row["repository"], row["commit"]) for row in table(reference_data / "sources.tsv", delimiter="\t")}
    assert all(any(path.startswith(f"/{name}/{commit}/") for name, commit in pinned) for path in host.asked)
