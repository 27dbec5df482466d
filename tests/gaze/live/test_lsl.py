import configparser
import secrets
import socket

import numpy as np
import pytest

from relook.core.errors import RelookError
from relook.gaze.live import Screen, open_tracker
from relook.gaze.live.sources import lsl
from tests.gaze.live.trackers import eventually


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def pylsl():
    """liblsl reads its settings once. These are Relook's own, on ports that no other program is using."""
    library = pytest.importorskip("pylsl")
    ports = f"[ports]\nBasePort = {free_port()}\nPortRange = 1\nMulticastPort = {free_port()}\n"
    session = f"[lab]\nSessionID = {secrets.token_hex()}\n"
    library.set_config_content(lsl.settings().replace("[ports]\n", ports).replace("[lab]\n", session))
    library.resolve_streams(0.01)
    return library


def outlet(pylsl, types, unit):
    info = pylsl.StreamInfo("Tracker", "Gaze", len(types), 100, "float32", "test")
    info.set_channel_types(types)
    if unit:
        info.set_channel_units(unit)
    return pylsl.StreamOutlet(info)


def arrives(tracker, sender, values, expected):
    sender.push_sample(values)
    newest = tracker.buffer.between(tracker.buffer.newest_ms, np.inf)
    return len(newest) and (newest.x[0], newest.y[0]) == expected


def test_a_real_outlet_is_read_and_found_again_after_it_restarts(pylsl):
    with open_tracker("lsl") as tracker:
        tracker.screen = Screen(2000, 1000)
        tracker.start()
        assert "No Lab Streaming Layer stream" in eventually(lambda: tracker.problem)
        sender = outlet(pylsl, ["PupilX", "ScreenX", "ScreenY", "ScreenX", "ScreenY"], None)
        eventually(lambda: arrives(tracker, sender, [9, 0.25, 0.5, 0.75, 0.5], (1000, 500)))
        eventually(lambda: arrives(tracker, sender, [9, -1, -1, 0.75, 0.25], (1500, 250)))
        sender = None
        eventually(lambda: tracker.problem)
        sender = outlet(pylsl, ["ScreenX", "ScreenY"], "pixels")
        eventually(lambda: arrives(tracker, sender, [2, 3], (2, 3)))


def test_by_default_only_this_machine_is_searched(monkeypatch, pylsl):
    given = configparser.ConfigParser()
    monkeypatch.delenv("LSLAPICFG", raising=False)
    monkeypatch.setattr(pylsl, "set_config_content", given.read_string)
    lsl.Lsl("Tracker")
    assert given["multicast"]["ResolveScope"] == "machine"
    assert given["multicast"]["MachineAddresses"] == given["lab"]["KnownPeers"] == "{127.0.0.1}"
    assert given["ports"]["IPv6"] == "disable"


@pytest.mark.parametrize(
    ("labels", "x", "y"),
    [
        (["leftEyeX", "leftEyeY", "rightEyeX", "rightEyeY", "leftPupilArea"], [0, 2], [1, 3]),
        (["time", "gaze_x", "gaze_y"], [1], [2]),
        (["left_gaze_point_on_display_area_x", "left_gaze_point_on_display_area_y"], [0], [1]),
        (["", "", ""], [0], [1]),
    ],
)
def test_channels_without_types_are_found_by_label(labels, x, y):
    assert lsl.find_channels([{"label": label} for label in labels])[:2] == (x, y)


@pytest.mark.parametrize(
    ("described", "reason"),
    [
        ([{"label": "Fp1"}, {"label": "Fp2"}], "no channels"),
        ([{"type": f"Screen{axis}", "coordinate_system": "world"} for axis in "XY"], "scene camera"),
    ],
)
def test_a_stream_without_screen_positions_is_refused(described, reason):
    with pytest.raises(RelookError, match=reason):
        lsl.find_channels(described)


def test_no_maker_s_mark_for_a_lost_eye_becomes_a_position():
    rows = [[0, 0, 1], [-1, -1, 1], [-32768, -32768, 1], [np.nan, 5, 1], [10, 20, 0.1], [10, 20, 0.9]]
    channels = lsl.Channels([0], [1], [], [2], "pixels")
    assert lsl.to_samples(np.arange(6.0), np.array(rows), channels).valid.tolist() == [False] * 5 + [True]
