"""The example scorer of release 0.1, as it was written then."""

import pytest

from grading.problems import BadInput
from tests.leaderboard import making
from tests.needs import ROOT
from tests.plugins import installed

EXAMPLE = ROOT / "examples/numeric-scorer"


@pytest.fixture
def track(db, tmp_path):
    with installed(tmp_path, "tests.examples.released.proctor_numeric_01:NumericScorer"):
        yield making.track(test=(EXAMPLE / "questions.csv").read_bytes(), scorer="numeric", labels_public=True)


def test_its_entries_are_graded_sliced_and_ranked(track, client):
    evaluation = making.graded("a", track, (EXAMPLE / "predictions.csv").read_bytes()).evaluations.get()
    assert dict(evaluation.slices.values_list("name", "value")) == {"Arithmetic": 100, "Geometry": 50}
    (entry,) = client.get(making.api_path(track, "board")).json()["entries"]
    assert (entry["rank"], entry["scores"]["accuracy"]["value"]) == (1, 75)


def test_its_questions_come_without_answers(track, client):
    questions = client.get(f"{track.get_absolute_url()}questions").getvalue()
    assert b"12 squared" in questions
    assert b"144" not in questions


def test_it_refuses_what_is_no_number_with_the_place(track):
    with pytest.raises(BadInput, match='Line 2: "many" is not a number'):
        making.enter("a", track, b"id,prediction\nsquare,many\n")
