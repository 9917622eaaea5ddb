"""Benchmarks as folders, and all that a site holds."""

import json

import tomlkit
from django.apps import apps
from typer.testing import CliRunner

from grading.problems import BadInput, Unavailable
from leaderboard import files
from leaderboard.cli.main import build_app
from tests.leaderboard import making

QUIZ = """
slug = "quiz"
title = "Quiz"

[[tracks]]
slug = "main"
title = "Main"
task = "open-qa"
test = "test.jsonl"
settings = { judge = "none" }
"""
PHASES = """
[[tracks.phases]]
slug = "evaluation"
closes = 2127-02-01T12:00:00Z

[[tracks.phases]]
slug = "post-evaluation"
"""


def questions(count=6, answer="yes", wording="Is it"):
    rows = ({"id": f"q{n}", "question": f"{wording} {n}?", "answer": [answer]} for n in range(count))
    return making.json_lines(rows)


def answers(answer="yes"):
    return json.dumps({f"q{n}": answer for n in range(6)}).encode()


def write(folder, toml=QUIZ, **contents):
    """`toml` is text or a table. Each other argument is a .jsonl file."""
    folder.mkdir(exist_ok=True)
    (folder / "benchmark.toml").write_text(toml if isinstance(toml, str) else tomlkit.dumps(toml))
    for name, content in ({"test": questions()} | contents).items():
        (folder / f"{name}.jsonl").write_bytes(content)
    return folder


def command(*arguments):
    """Its output, and the refusal with which it would exit 2."""
    done = CliRunner().invoke(build_app(["applying"]), list(map(str, arguments)))
    if done.exception and not isinstance(done.exception, BadInput | Unavailable):
        raise done.exception
    return done.output, str(done.exception or "")


def everything():
    """The site's rows and stored files, but for what only tells of its machines."""
    models = (each for each in apps.get_models() if each.__name__ not in ("SandboxReport", "Application", "Token"))
    rows = {each.__name__: list(each._base_manager.order_by("pk").values()) for each in models}
    return rows, sorted(each.name for each in files.listing())
