"""What an organiser's text holds that its page cannot show."""

import re

from grading.reading.report import examples
from leaderboard.benchmarks.models import Benchmark
from leaderboard.benchmarks.prose import missing_images
from leaderboard.web import maths
from leaderboard.web.markup import formulas_in, path_in


def malformed_formulas(text: str) -> list[str]:
    return [latex for latex in formulas_in(text) if _is_malformed(latex)]


def _is_malformed(latex: str) -> bool:
    """The converter lets unpaired braces pass, and prints a command that it does not know as it is written."""
    converted, unescaped = maths.mathml(latex, display=False), re.sub(r"\\.", "", latex)
    unpaired = unescaped.count("{") != unescaped.count("}")
    return converted is None or unpaired or bool(re.search(r">\\[A-Za-z]", converted))


def flaws_in(text: str, benchmark: Benchmark) -> list[str]:
    """As warnings to the author of a benchmark.toml."""
    images = missing_images(text, benchmark)
    flaws = {
        'It cannot show {}, which "images" lacks.': [each for each in images if path_in(each)],
        'It only links to {}, since no image is loaded from elsewhere. Add a copy to "images".': [
            each for each in images if not path_in(each)
        ],
        "It cannot show {} as maths, since the LaTeX is malformed or has an unknown command.": malformed_formulas(text),
    }
    return [message.format(examples(found)) for message, found in flaws.items() if found]
