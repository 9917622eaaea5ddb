"""Giving the in-process site settings as an operator would."""

import runpy

from tests.needs import ROOT


def configure(settings, monkeypatch, module, **environment):
    """Reads a module of settings again in this environment, and gives the site what that changes."""
    path = ROOT / f"leaderboard/settings/{module}.py"
    before = runpy.run_path(path)
    for name, value in environment.items():
        monkeypatch.setenv(f"PROCTOR_{name}", value)
    for name, value in runpy.run_path(path).items():
        if name.isupper() and value != before.get(name):
            setattr(settings, name, value)
