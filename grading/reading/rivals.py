"""The fields that could play a role, judged by a sample of a file's records."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import starmap
from typing import Any

from grading.datasets import Item
from grading.reading import signs
from grading.reading.fields import PASSED_OVER, Selector, opened, values_at
from grading.reading.paths import best_scored, by_class, first_of, leaves, lettered
from grading.reading.records import Record, field_name, first_in
from grading.reading.roles import Role
from grading.reading.signs import Given, are_flags, is_named_for, outer_and_inner, repeats_question


class Sample:
    """Some of a file's entries, and the values that a path has in them."""

    def __init__(self, entries: Sequence[tuple[Item, Record]]) -> None:
        self.entries = entries
        self.records = [record for _, record in entries]
        self._filled: dict[str, Given] = {}

    def given(self, path: str) -> Given:
        return [(item, value) for (item, _), value in zip(self.entries, values_at(path, self.records), strict=True)]

    def filled(self, path: str) -> Given:
        if path not in self._filled:
            self._filled[path] = [each for each in self.given(path) if each[1] not in (None, "", [], PASSED_OVER)]
        return self._filled[path]

    def cells(self, name: str) -> Given:
        """A field's values, with the lists and objects that they spell."""
        return [
            (item, each[name]) for (item, _), each in zip(self.entries, self._opened, strict=True) if each.get(name)
        ]

    @cached_property
    def _opened(self) -> list[dict[str, Any]]:
        return list(map(opened, self.records))

    @cached_property
    def leaves(self) -> list[str]:
        return leaves(self.records)


class Rivals:
    """`path` is the field that would be read for the role, or blank. The `taken` names have other roles."""

    def __init__(self, sample: Sample, role: Role, path: str, taken: Collection[str]) -> None:
        self.sample, self.role, self.path, self.taken = sample, role, path, taken

    def competing(self, own: Given) -> list[str]:
        """Fields that could play the role, the likeliest first. Without `own`, the values at `path`, more pass."""
        found = []
        for path in filter(self._is_free, self._paths()):
            given = self.sample.filled(path)
            if own and self._counts_by_its_name(path, given):
                found.append((False, False, path))
            elif self._could_be(path, given, own):
                is_constant = len({str(value) for _, value in given}) == 1 and field_name(path) not in self._known
                found.append((not self.role.could_be(given, given), is_constant, path))
        return [path for *_, path in sorted(found, key=lambda each: each[:2])]

    @cached_property
    def _known(self) -> set[str]:
        return set(map(field_name, self.role.names))

    def _counts_by_its_name(self, path: str, given: Given) -> bool:
        """A field such as "response" is a rival even if the system never gave a usable answer in it."""
        has_shape = not given or any(starmap(self.role.takes, given))
        is_plain = field_name(path) == self.role.name
        is_figure = are_flags(given) or signs.is_measure(path, given)
        return has_shape and not (is_plain or is_figure) and is_named_for(self.role.name, path)

    def _could_be(self, path: str, given: Given, own: Given) -> bool:
        role, name = self.role, field_name(path)
        if (
            all(starmap(repeats_question, given))
            or signs.copies_one_choice(path, given)
            or signs.is_measure(path, given)
        ):
            return False
        if name in self._known:
            is_reference = name == role.name and all(role.is_reference(value) for _, value in given)
            has_shape = any(starmap(role.takes, given))
            return has_shape and not is_reference and (role.could_be(given, ()) or role.could_be(given, own))
        if isinstance(first := given[0][1], list) and isinstance(first[0], str) and not role.takes(*given[0]):
            return False
        if own and role.classes and signs.is_score(path, given):
            return not signs.is_confidence(given, len(role.classes))
        # A field such as "language" has few distinct values, but is no rival unless they name classes or choices.
        is_about = signs.ABOUT.fullmatch(outer_and_inner(path)[1]) and (role.classes or signs.are_codes(given))
        return role.could_be(given, () if is_about and role.is_picked else own)

    def constants(self) -> Iterator[str]:
        """Fields with one text, or none, throughout, as a failing system gives. Notes on the run are known by name."""
        for path in filter(self._is_free, self.sample.leaves):
            name, given = outer_and_inner(path)[1], self.sample.filled(path)
            texts = set(signs.plain_texts(given))
            are_texts = all(type(first_in(value)) is str for _, value in given)
            if not name or signs.ABOUT.fullmatch(name) or len(texts) > 1 or not are_texts or are_flags(given):
                continue
            if any(map(signs.VERSIONED.fullmatch, texts)) or any(starmap(repeats_question, given)):
                continue
            if all(map(signs.FAILURE.fullmatch, texts)) and not signs.are_fixed_options(given):
                yield path

    def parts(self, among: Sequence[str]) -> list[str]:
        """Those paths that lie inside the field at `path`. Of a ranked list, its first entry, and not its scores."""
        inside = [each for each in among if self.path and Selector(each).root == self.path]
        inside.sort(key=lambda each: outer_and_inner(each)[1] not in self._known)
        if any(each.endswith("[0]") for each in inside):
            return [each for each in inside if not isinstance(self.sample.filled(each)[0][1], list)]
        return inside

    def _paths(self) -> list[str]:
        """Every path worth trying. Fields that together hold a score for each class or choice count as one."""
        plain, records = self.sample.leaves, self.sample.records
        wholes = by_class(plain, records, self.role.classes)
        for path in (each for each in plain if "." in each):
            root = Selector(path).root
            if root != path and all(starmap(self.role.takes, self.sample.cells(root)[:1])):
                wholes.setdefault(root, []).append(path)
        sets = {
            path: members
            for path, members in wholes.items()
            if (given := self.sample.filled(path)) and self.role.could_be(given, ())
        }
        single = [path for path in plain if not any(path in members for members in sets.values())]
        return [*best_scored(records), *single, *sets, *lettered(single, records), *self._firsts()]

    def _firsts(self) -> Iterator[str]:
        """Paths to the first element of the fields that hold lists."""
        for path in self.sample.leaves:
            given = self.sample.filled(path)
            if not (given and isinstance(first := given[0][1], list)):
                continue
            if isinstance(first[0], list) and first[0] and path.isidentifier():
                # A batch of one; a ranking of pairs; or a harness's score for each choice, with a flag beside it.
                is_ranking = signs.is_texts(first[0]) and type(first[0][1]) is float
                each_first = f"{path}[*][0]" + "[0]" * isinstance(first[0][0], list)
                yield f"{path}[0][0]" if is_ranking else each_first if first[1:] else f"{path}[0]"
            are_options = signs.are_fixed_options(given) or all(starmap(repeats_question, given))
            if isinstance(first[0], str) and not self.role.takes(*given[0]) and not are_options:
                yield first_of(path, self.sample.records)

    def _is_free(self, path: str) -> bool:
        """Whether it has no other role, and is no part of the question or its references."""
        first, last = names = outer_and_inner(path)
        if field_name(path) in self.taken or signs.ASKED.fullmatch(last):
            return False
        if any(map(signs.RIGHT.fullmatch, names)):
            # Many competitions ask for predictions in a column "target". It is offered if no other field is read.
            return self.role.name == "answer" and not self.path and field_name(path) in ("target", "expected")
        if signs.ASKED.fullmatch(first):
            # A script may add the reply to the object that holds its question.
            speakers = signs.plain_texts(self.sample.filled(f"{path.rpartition('.')[0]}.role"))
            return "assistant" in speakers or (last != self.role.name and is_named_for(self.role.name, path))
        if any(map(signs.ANSWERS.fullmatch, names)):
            # "answers" holds the references, unless the field that would be read could itself be the reference.
            own = field_name(self.path)
            return self.role.name == "answer" and bool(own) and (own == "answer" or not is_named_for("answer", own))
        if signs.CHOICES.fullmatch(first):
            cells = self.sample.cells(Selector(path).root)
            return bool(cells) and not any(starmap(signs.lists_choices, cells))
        return not signs.CHOICES.fullmatch(last)
