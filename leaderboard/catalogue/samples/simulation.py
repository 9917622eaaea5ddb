"""Seeded stand-ins for real systems, and the words that say so on a board."""

from dataclasses import replace
from random import Random

from leaderboard.catalogue.specs import SampleEntry

BASELINES = "Sample baselines"
SIMULATIONS = "Sample simulations"

NOTICE = """
**This is a sample.** A language model wrote and labelled its few questions, to show how the site works. Its entries
are simple baselines and seeded simulations, with made-up teams and dates. They are graded like any upload, but their
scores say nothing about any real system.
"""

RULES = "There are none: upload whatever you like, and see what happens."


def dated(by_days_ago: dict[int, SampleEntry]) -> tuple[SampleEntry, ...]:
    return tuple(replace(entry, days_ago=days) for days, entry in by_days_ago.items())


def lucky(count: int, share: float, seed: str) -> list[bool]:
    """Which of `count` questions a simulated system gets right: `share` of them, to the nearest question."""
    right = set(Random(seed).sample(range(count), round(share * count)))
    return [index in right for index in range(count)]


def shuffled(right_first: list[str], seed: str) -> tuple[list[str], int]:
    """The choices in a seeded order, and where the right one went."""
    choices = Random(seed).sample(right_first, len(right_first))
    return choices, choices.index(right_first[0])


def wrong_choice(choices: int, key: int, seed: str) -> int:
    return Random(seed).choice([index for index in range(choices) if index != key])
