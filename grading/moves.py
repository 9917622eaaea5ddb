"""Keeps the import paths of earlier releases answering, from a package's table of moves."""

import importlib
import pkgutil
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


class Moves:
    """An importer for a table that maps "old.module" to "new.module", and "module:old_name" to "module:name".

    A package's modules move with it. A module that maps to "" is gone, and only its listed names answer. A name that
    left a module which itself moved is listed under that module's new path.
    """

    def __init__(self, table: Mapping[str, str]) -> None:
        self.table = table
        self.changed = {old.partition(":")[0] for old in table}

    def present(self, name: str) -> str:
        """The module's path today."""
        parent, dot, last = name.rpartition(".")
        carried = f"{self.present(parent)}.{last}" if dot else name
        return self.table.get(name) or self.table.get(carried) or carried

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name in self.table or self.present(name) != name:
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        if name in self.changed and (spec := PathFinder.find_spec(name, path)):
            spec.loader.create_module = self.create_module  # type: ignore[method-assign, union-attr]
            return spec
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        """An empty module whose `__getattr__` finds the names that have left it."""

        def find(name: str) -> Any:
            if present := self.table.get(f"{spec.name}:{name}"):
                return pkgutil.resolve_name(present)
            raise AttributeError(f"module {spec.name!r} has no attribute {name!r}")

        module = ModuleType(spec.name)
        vars(module)["__getattr__"] = find
        return module

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(self.present(module.__name__))
