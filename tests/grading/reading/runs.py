"""A model's run on the sample EXAMS set, and the choices of field that a refusal offers."""

import shlex

import pytest

from grading.reading.fields import Undecided

KEYS = {"q1": "B", "q2": "C", "3": "E", "q4": "A"}
GIVEN = {"q1": "B", "q2": "A", "3": "E", "q4": "C"}


def log(**makers):
    return [{"id": key, **{name: make(key) for name, make in makers.items()}} for key in KEYS]


def offered(read, content, **options):
    with pytest.raises(Undecided) as refused:
        read(content, **options)
    choices = [f"{each.role}={each.path}" for each in refused.value.candidates]
    assert [shlex.split(line.rpartition("--field ")[2])[0] for line in str(refused.value).splitlines()[1:]] == choices
    return choices
