"""MLQA's rules for turning an answer into tokens, by language, and when a dataset needs them."""

import re
import string
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from grading.datasets import Dataset, Item
from grading.problems import BadInput, Problem, warning
from grading.reading.report import quote
from grading.scorers import lexical

SQUAD, EACH = "squad", "each"
"""Values of the setting that are no language: SQuAD's own rules for every item, and each item's language."""
ARTICLES = {
    "en": r"\b(?:a|an|the)\b",
    "es": r"\b(?:un|una|unos|unas|el|la|los|las)\b",
    "de": r"\b(?:ein|eine|einen|einem|eines|einer|der|die|das|den|dem|des)\b",
    "vi": r"\b(?:của|là|cái|chiếc|những)\b",
    "ar": "ال",
    "hi": "",
    "zh": "",
}
_NAMES = {
    "en": "english eng",
    "es": "spanish spa",
    "de": "german deu ger",
    "vi": "vietnamese vie",
    "ar": "arabic ara arb",
    "hi": "hindi hin",
    "zh": "chinese zho chi cmn",
    "bn": "bengali",
    "fi": "finnish",
    "id": "indonesian",
    "ja": "japanese",
    "ko": "korean",
    "ru": "russian",
    "sw": "swahili",
    "te": "telugu",
    "th": "thai",
}
CODES = {name: code for code, names in _NAMES.items() for name in names.split()}
_CHINESE = r"\u4e00-\u9fa5"
# Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and Yi.
_UNSPACED = (
    r"\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\ua000-\ua4cf\uf900-\ufaff\uff66-\uff9f"
    r"\U00020000-\U000323af"
)
NOTABLE_SHARE = 0.05


@lru_cache(maxsize=1024)
def code_of(name: str) -> str:
    """ "zh" for "zh", "zh-CN", "zho_Hans" and "Chinese". A name that is not known stays as it is."""
    first = re.split(r"[\W_]", name.strip().lower())[0][:20]
    return CODES.get(first, first)


def checked_language(typed: str) -> str:
    code = code_of(typed)
    if typed.strip() and code not in (SQUAD, EACH) and not re.fullmatch("[a-z]{2,3}", code):
        raise BadInput(
            f'The language is a code such as "de" or "zh", or "{EACH}" or "{SQUAD}", and not {quote(typed)}.'
        )
    return code


def language_of(item: Item, setting: str) -> str:
    """An item's own language comes before the setting's. `SQUAD` is for an item that has neither."""
    own = "" if setting == SQUAD else code_of(item.slices.get("language", ""))
    return own or (SQUAD if setting == EACH else setting)


def describe(languages: Iterable[str]) -> str:
    """The languages' rules as a signature names them, such as "mlqa-de+unofficial-fi"."""
    kinds = (each if each == SQUAD else f"{'mlqa' if each in ARTICLES else 'unofficial'}-{each}" for each in languages)
    return "+".join(kinds)


@cache
def tokenizer(language: str) -> Callable[[str], list[str]]:
    if language == SQUAD:
        return lexical.words
    articles = re.compile(ARTICLES.get(language) or "(?!)")
    alone = _CHINESE if language == "zh" else "" if language in ARTICLES else _UNSPACED
    token = re.compile(rf"[{alone}]|[^\s{alone}]+" if alone else r"\S+")

    def tokens(text: str) -> list[str]:
        lower = text.lower()
        marks = {
            ord(each): None for each in set(lower) if unicodedata.category(each)[0] == "P" or each in string.punctuation
        }
        return token.findall(articles.sub(" ", lower.translate(marks)))

    return tokens


def unsuited(dataset: Dataset, setting: str) -> tuple[Problem, ...]:
    """A warning if the set is plainly in a language that its rules are not for."""
    advice = 'Set "language" to its code, such as "zh" or "de", or to "each" if every question names its own.'
    run = re.compile(f"[{_UNSPACED}]{{2}}").search
    pairs = [(item, language_of(item, setting)) for item in dataset.items[:: len(dataset) // 2000 + 1]]
    unsplit = sum(
        any(run(token) for text in item.label["references"][:1] for token in tokenizer(language)(text))
        for item, language in pairs
    )
    if unsplit > NOTABLE_SHARE * len(pairs):
        cause = f"{unsplit / len(pairs):.0%} of the references are in a script with no spaces, such as Chinese"
        return (warning(f"{cause}, and are not split into characters. F1 then falls to exact match. {advice}"),)
    foreign = sum(language == SQUAD and _is_foreign(item.question["question"]) for item, language in pairs)
    if foreign > 4 * NOTABLE_SHARE * len(pairs):
        cause = "The questions do not look English, and SQuAD's rules drop only English articles and ASCII punctuation"
        return (warning(f"{cause}. {advice}"),)
    return ()


def _is_foreign(question: str) -> bool:
    """It has letters that English lacks, or another language's articles."""
    text = question.lower()
    unusual = sum(each.isalpha() and not each.isascii() for each in text)
    return unusual > 1 or any(re.search(ARTICLES[code], text) for code in ("es", "de"))
