import pytest

from grading.judge.loading import load_judge


@pytest.fixture(scope="session")
def tiny(tiny_judge_folder):
    return load_judge(tiny_judge_folder)


@pytest.fixture(scope="session")
def tokenizer(tiny_judge_folder):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(tiny_judge_folder)
