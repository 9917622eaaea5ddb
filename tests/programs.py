"""Scoring programs for tests. A submission is a file of letters, one for each item, and all should be "a"."""

import io
import zipfile

SCRIPT = """
import json, os, sys, time
from pathlib import Path
truth, given = Path("/app/input/ref/truth.txt").read_text(), Path(sys.argv[1], "res/answers.txt").read_text()
out = Path(sys.argv[2])
print("The truth is", truth)
right = [int(a == b) for a, b in zip(truth.split()[0], given)]
scores = {"right": sum(right) / len(right), "wrong": len(right) - sum(right)}
%s
(out / "scores.json").write_text(json.dumps(scores))
"""
ITEMS = """
rows = ({"id": n, "right": r, "slice_half": "ab"[n % 2], "gold": truth} for n, r in enumerate(right))
(out / "item_scores.jsonl").write_text("\\n".join(map(json.dumps, rows)))
"""


def program(code="", **files):
    texts = {"metadata": "command: python $program/score.py $input $output", "score.py": SCRIPT % code, **files}
    return {name: text if isinstance(text, bytes) else text.encode() for name, text in texts.items()}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


INGEST = """
import sys
from pathlib import Path
data, out, code = map(Path, sys.argv[1:])
sys.path.append(str(code))
from model import answer
(out / "answers.txt").write_text(answer((data / "questions.txt").read_text()))
"""
INGESTION = {"metadata": "command: python $program/run.py $input $output $submission_program", "run.py": INGEST}


def model(body="return text[:4]"):
    return {"model.py": f"def answer(text):\n    print('I read', text)\n    {body}"}
