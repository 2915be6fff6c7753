"""Refusals that would take 33 workers, or a second machine, to reach through LSL."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from streamgsp import Config
from streamgsp_services.selection import choose
from streamgsp_services.supervisor import roster
from streamgsp_simulators import simulate

AMP = replace(simulate("eeg").description, name="amp", host="room-1", uid="first")
CONFIG = Config().selecting(["amp"])


@pytest.fixture
def refusal(monkeypatch):
    """Why a roster with these feeds leaves a stream that it sees."""

    def of(seen, feeds):
        monkeypatch.setattr(roster, "Discovery", lambda: SimpleNamespace(streams=lambda: [seen]))
        monkeypatch.setattr(roster, "new_worker", lambda: None)
        streams = roster.Roster(CONFIG, None, None)
        [choice] = choose([AMP], CONFIG, set())
        lost = SimpleNamespace(
            choice=choice, state="lost", source=SimpleNamespace(acquisition=None)
        )
        streams.feeds = dict.fromkeys(feeds, lost)
        streams._adopt(recording=False)
        streams.feeds = {}
        [entry] = streams.describe()
        assert entry["state"] == "refused"
        return entry["reason"]

    return of


def test_a_namesake_on_another_host_never_takes_a_lost_streams_place(refusal):
    assert "came from 'room-1'" in refusal(replace(AMP, host="room-2", uid="second"), ["amp"])


def test_the_33rd_stream_is_refused(refusal):
    assert "at most 32 streams" in refusal(AMP, map(str, range(32)))
