import json
import sys

import pytest

from leaderboard.cli.main import main
from tests.grading.samples import EXAMS_ROWS, OPEN_ROWS, SPAN_SET, lines
from tests.needs import proctor
from tests.published import FILES, TEXT_FIELDS, published

SYSTEMS = ["ANCE-plus_FiD", "DPR", "EMDR2", "FiD-KD", "FiD", "R2D2"]
OPEN_QA_FILES = [
    *(f"NQ_{system}.jsonl" for system in SYSTEMS),
    *(f"NQ301_text-davinci-003_{shots}.jsonl" for shots in ("zeroshot", "fewshot-n64")),
]


@pytest.fixture
def score(monkeypatch, capsys):
    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["proctor", "score", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr()
        assert stopped.value.code == status, printed.err
        return printed

    return run


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    contents = {
        "exams": lines(EXAMS_ROWS),
        "exams.csv": "id,answer\nq1,B\nq2,A\n",
        "span": json.dumps(SPAN_SET),
        "span.csv": "id,answer,evidence\ns1,1901,It opened in 1901.\n",
        "open": lines(OPEN_ROWS),
        "open.csv": "question,prediction\ncapital of france,It is Paris.\ncapital of italy,oslo\n",
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    return tmp_path


EXAMS = ("exams", "--dataset_path", "exams", "--predictions_path", "exams.csv")


@pytest.mark.parametrize(
    ("expected", "predictions", "dataset"),
    [
        ("sample-dev_bg", "sample_predictions.jsonl", "cross-lingual/dev_bg"),
        ("simulated-test", "simulated-test.json", "multilingual/test"),
    ],
)
def test_exams_prints_what_the_official_script_prints(score, reference_data, expected, predictions, dataset):
    folder = reference_data / "exams"
    paths = ("--predictions_path", folder / predictions, "--dataset_path", folder / f"{dataset}.jsonl.tar.gz")
    official = json.loads((reference_data / "expected" / f"exams-{expected}.json").read_text())
    assert score("exams", *paths, "--granularity", "all").out == json.dumps(official, indent=4) + "\n"


@pytest.mark.parametrize("subset", ["squad", "cmrc2018", "race", "c3"])
@pytest.mark.parametrize("kind", ["sample", "ragged"])
def test_expmrc_prints_what_the_official_script_prints(score, reference_data, subset, kind):
    predictions = f"{reference_data}/expmrc/./{kind}-{subset}.json"
    official = json.loads((reference_data / "expected" / f"expmrc-{kind}-{subset}.json").read_text())["output"]
    printed = score("expmrc", reference_data / "expmrc" / f"expmrc-{subset}-dev.json", predictions)
    assert printed.out == json.dumps(official | {"FILE": predictions}) + "\n"


@pytest.mark.parametrize("name", OPEN_QA_FILES)
def test_open_qa_gives_squads_figures_for_real_systems(score, reference_data, name):
    expected = json.loads((reference_data / "expected" / "open-qa-lexical.json").read_text())
    assert set(expected) == set(OPEN_QA_FILES)
    folder = reference_data / "open-qa"
    printed = score("open-qa", folder / "NQ-open.dev.jsonl", folder / "predictions" / name, "--judge", "none")
    output = json.loads(printed.out)
    for key in ("exact_match", "f1", "answered", "total"):
        assert round(output[key], 4) == expected[name][key]
    assert output["bem"] is None
    assert "no question here has" not in printed.err


def test_exams_divides_by_the_answers_given_and_warns_with_the_boards_figure(score, files):
    printed = score(*EXAMS)
    assert json.loads(printed.out) == {"overall": {"accuracy": 0.5, "correct": 1, "total": 2}}
    assert "25.000%" in printed.err


def test_several_granularities_follow_one_flag(score, files):
    assert not score(*EXAMS, "--granularity", "subject", "language", "--output_path", "out.json").out
    assert list(json.loads((files / "out.json").read_text())["fine_grained"]) == ["language", "subject"]


@pytest.mark.parametrize("language", ["mk", "Macedonian", "north macedonian"])
def test_the_source_language_is_left_out(score, files, language):
    printed = score(*EXAMS, "--source_language", language)
    assert json.loads(printed.out)["overall"] == {"accuracy": 1.0, "correct": 1, "total": 1}
    assert "33.333%" in printed.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*EXAMS, "--source_language", "Klingon"), "Choose one of: none, bg"),
        ((*EXAMS, "--output_path", "no/such/folder"), "cannot be written"),
        (("expmrc", "span", "absent.json"), "absent.json: The file cannot be opened"),
        (("expmrc", "span", "."), "cannot be opened"),
        (("expmrc", "exams", "span.csv"), "exams: This is not a dataset of this kind"),
    ],
)
def test_bad_input_exits_2_with_its_cause(score, files, arguments, message):
    assert message in score(*arguments, status=2).err


def test_expmrc_says_when_it_scores_without_the_punkt_model(score, files, monkeypatch):
    monkeypatch.setattr("grading.scorers.expmrc.punkt._data_folders", lambda: [files])
    printed = score("expmrc", "span", "span.csv")
    assert "punkt:none" in printed.err
    assert json.loads(printed.out)["ALL_F1"] == "50.000"


def test_a_judge_that_cannot_be_loaded_gives_no_score_and_names_the_way_out(score, files):
    printed = score("open-qa", "open", "open.csv", "--judge", files, status=2)
    assert "--judge none" in printed.err
    assert not printed.out


@pytest.mark.slow
def test_a_judge_accepts_what_exact_match_does_not(score, files, tiny_judge_folder):
    output = json.loads(score("open-qa", "open", "open.csv", "--judge", tiny_judge_folder).out)
    assert (output["exact_match"], round(output["bem"], 2)) == (0, 33.33)
    assert output["signature"].startswith("open-qa:1|norm:squad-1.1|")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (EXAMS, {"django", "torch", "nltk", "rich", "grading.scorers.expmrc.articles", "leaderboard.cli.site"}),
        (("expmrc", "span", "span.csv"), {"django", "torch"}),
        (("open-qa", "open", "open.csv", "--judge", "none"), {"django", "torch", "nltk"}),
    ],
)
def test_scoring_imports_neither_django_nor_torch(files, arguments, unwanted):
    done = proctor("score", *arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}, cwd=files)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "numpy" in imported
    assert not unwanted & imported


@pytest.mark.parametrize("name", FILES)
def test_other_benchmarks_get_their_official_figures(score, reference_data, name):
    case = published(reference_data, name)
    options = [
        *(f"--set={key}={value}" for key, value in case.settings.items()),
        *map("--field={}".format, case.fields),
    ]
    found = json.loads(score(case.task, reference_data / case.dataset, reference_data / name, "--slices", *options).out)
    assert case.agrees_with(found)
    for part, figures in case.slices.items():
        assert found["slices"]["answerable"][part] == pytest.approx(figures, abs=1e-9)


@pytest.mark.parametrize("name", TEXT_FIELDS)
def test_the_built_in_rule_comes_within_two_points_of_the_authors_own_choices(score, reference_data, name):
    case, path = published(reference_data, name), reference_data / name
    ours = json.loads(score(case.task, path, path, "--field", *case.fields).out)
    assert ours["total"] == case.official["total"]
    assert abs(ours["accuracy"] - 100 * case.official["correct_by_pred"] / ours["total"]) < 2
