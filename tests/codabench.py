"""A small Codabench bundle: a phase for results and code on public input, and then one on hidden input."""

from tests.programs import INGESTION, model, program, zipped

YAML = """
version: 2
title: Letters <b>
description: Say "a".
image: logo.png
registration_auto_approve: true
docker_image: someone/image:1
mystery: 7
terms: terms.md
pages:
  - {title: How it works, file: pages/how.html}
tasks:
  - <<: &both {scoring_program: score.zip, ingestion_program: run}
    index: 0
    name: Open
    reference_data: dev/
    input_data: input/
  - {index: 1, name: Blind, reference_data: final, input_data: blind, <<: *both}
solutions:
  - {index: 0, tasks: [0, 1], path: solution}
phases:
  - {name: Practice Phase, start: 1-2-2020, end: 2099-01-01 12:30:00, tasks: [0], public_data: input, colour: red}
  - name: Final
    start: 2099-01-02T00:00:00+02:00
    tasks: [1]
    max_submissions: 2
    max_submissions_per_day: 0
    execution_time_limit: 90
    hide_output: true
    auto_migrate_to_this_phase: true
fact_sheet:
  Size: {key: Size, type: select, title: Size, selection: [S, L], is_required: "false", is_on_leaderboard: "true"}
leaderboards:
  - title: Results
    key: main
    submission_rule: Force_Last
    primary_index: 2
    columns:
      - {index: 0, key: right, title: Share right, precision: 4}
      - {index: 1, key: wrong, title: Wrong, hidden: true}
      - {index: 2, key: both, title: Both, sorting: asc, computation: sum, computation_indexes: [0, 1]}
      - {index: 3, key: never, title: Never written}
"""
PNG = b"\x89PNG\r\n\x1a\n"
FILES = {
    "logo.png": PNG,
    "terms.md": "Be *fair*.",
    "pages/how.html": '<h1>How</h1><script>alert(1)</script><p><img src="plot.png" alt="Plot"></p>',
    "pages/plot.png": PNG + b"plot",
    "score.zip": zipped(program()),
    "dev/truth.txt": "aaaa practice",
    "final/truth.txt": "aaaa secret",
    "input/questions.txt": "aaab",
    "blind/questions.txt": "abbb hidden",
    "solution/model.py": model()["model.py"],
    "notes/todo.txt": "Nothing names this.",
    **{f"run/{name}": text for name, text in INGESTION.items()},
}


def bundle(*edits, files=()):
    """Each edit is a piece of competition.yaml, and what takes its place."""
    text = YAML
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return {"competition.yaml": text, **FILES, **dict(files)}


def as_folder(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
