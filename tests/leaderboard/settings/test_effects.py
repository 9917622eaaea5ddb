import re

from tests.leaderboard.settings.effects import EFFECTS, without_effect
from tests.needs import ROOT
from tests.sites import new_site

# Every real site in these tests depends on the first. The production tests have the others.
TRIED_ELSEWHERE = re.compile(r"PROCTOR_(DATA_DIR|DEBUG|S3_\w+)")


def test_every_documented_setting_takes_effect(tmp_path):
    cells = re.findall(r"^\| (`PROCTOR_[^|]+)", (ROOT / "docs/deployment.md").read_text(), re.MULTILINE)
    documented = re.findall(r"PROCTOR_\w+", "".join(cells))
    assert set(EFFECTS) == {name for name in documented if not TRIED_ELSEWHERE.fullmatch(name)}
    with new_site(tmp_path, env={name: value for name, (value, _) in EFFECTS.items()}) as site:
        assert site.call(without_effect) == []
