"""The wheel, with no extras, in a virtual environment of its own."""

import re
import subprocess
import sys
from contextlib import closing

import pytest

from grading.judge.cases import DEFAULT_JUDGE
from tests import inside
from tests.needs import ROOT
from tests.sites import Site, until


@pytest.mark.slow
def test_the_wheel_serves_the_demo_and_grades_an_upload(tmp_path):
    programs = tmp_path / "venv/bin"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", programs.parent], check=True)
    pip = [sys.executable, "-I", "-m", "pip", "--python", programs / "python", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    [wheel] = tmp_path.glob("proctor_leaderboard-*.whl")
    subprocess.run([*pip, "install", "--no-compile", wheel, ROOT / "examples/numeric-scorer"], check=True)

    site = Site(tmp_path, {"PYTHONPATH": ""}, program=[programs / "proctor"])
    with closing(site):
        site.start("demo", "--judge", DEFAULT_JUDGE)
        file_to_try = re.search(r"sample-exams/multilingual +(.+)", site.log.read_text())[1]
        assert site.grade(site.add_user("newcomer"), "sample-exams/multilingual", file_to_try)["status"] == "scored"
        for path in ("/", "/static/site.css", "/accounts/signup/", "/api/v1/docs"):
            assert site.http.get(path).status_code == 200
        until(lambda: "[models]" in str(site.call(inside.judge_problems)), "word of the missing extra")
        assert "has not loaded" in site.http.get("/benchmarks/sample-open-qa/test/").text

    listing = "from grading.scorers import scorer_classes; print(*scorer_classes())"
    found = subprocess.run([programs / "python", "-I", "-c", listing], capture_output=True, text=True, check=True)
    assert found.stdout == "classification exams expmrc hotpotqa multiple-choice numeric open-qa program squad\n"
