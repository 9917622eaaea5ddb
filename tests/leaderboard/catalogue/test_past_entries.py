import io
import zipfile

import pytest

from grading.problems import BadInput
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.boards.ranking.board import board_of
from leaderboard.catalogue.applying import apply_folder
from leaderboard.catalogue.file.folders import Folder
from leaderboard.catalogue.file.writing import zipped
from tests.leaderboard.catalogue.folders import QUIZ, write

pytestmark = pytest.mark.django_db

OLD = """
slug = "old"
title = "Old"

[[tracks]]
slug = "main"
title = "Main"
task = "reported"
settings = { test_set = "the secret set", metrics_of = "squad" }
entry_fields = [{ key = "size", label = "Size", type = "number" }]
past_entries = { file = "board.csv", columns = { Who = "name" } }
"""
TABLE = "date,Who,EM,F1,Size\n2020-01-01,-Minus*,0.5%,0.75%,7B\n2021-01-01,No F1,0.25%,,\n,Human,0.9%,1%,\n"


def board():
    track = Track.objects.get()
    rows = [(row.rank, row.name, row.entry.trained_on_dev, row.scores) for row in board_of(track.edition).rows]
    sizes = track.submissions.order_by("created_at").values_list("system__field_values", flat=True)
    return rows, list(sizes), list(track.references.values_list("system", "human", "scores"))


def test_a_reported_board_is_applied_with_its_entries_and_survives_a_pull(tmp_path):
    folder, pulled = write(tmp_path / "own", OLD), tmp_path / "pulled"
    (folder / "board.csv").write_text(TABLE)
    assert "listed with no rank" in apply_folder(folder).warnings[0]
    assert {row.entry.affiliation for row in board_of(Track.objects.get().edition).rows} == {""}
    rows, sizes, cited = before = board()
    assert [row[:3] for row in rows] == [(1, "-Minus", True), (None, "No F1", False)]
    assert (sizes, cited) == ([{"size": 7 * 10**9}, {}], [("Human", True, {"f1": 1, "exact_match": 0.9})])

    zipfile.ZipFile(io.BytesIO(b"".join(zipped(Benchmark.objects.get())))).extractall(pulled)
    assert apply_folder(folder).changes == apply_folder(pulled).changes == []
    assert [len(Folder(each).named_files()) for each in (folder, pulled)] == [2, 2]
    Track.objects.get().submissions.all().delete()
    Benchmark.objects.all().delete()
    apply_folder(pulled)
    assert board() == before


def test_the_file_never_ranks_past_entries_beside_a_test_set(tmp_path):
    with pytest.raises(BadInput, match='only for task = "reported"'):
        apply_folder(write(tmp_path, f'{QUIZ}past_entries = "test.jsonl"'))
