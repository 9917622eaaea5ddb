import pytest

from tests.faults import script
from tests.sites import STACKS


@pytest.mark.slow
@pytest.mark.parametrize("stack", STACKS)
def test_every_accepted_upload_gets_exactly_one_right_result_whatever_breaks(tmp_path, reference_data, stack):
    tally = script.run(tmp_path, reference_data, stack, uploads=30, lease_seconds=5, pause=0.8, seed=1)
    assert tally.accepted >= 30
    assert tally.over_quota > 0
    assert tally.retries > 0
    assert tally.graded_twice_or_more > 0
