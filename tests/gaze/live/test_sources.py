import socket
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relook.core.errors import RelookError
from relook.gaze.live import SampleBuffer, Screen, open_tracker
from relook.gaze.live.clock import RemoteClock
from relook.gaze.live.sources import make_source
from relook.gaze.live.sources.protocol import Batch
from relook.gaze.live.tracker import BURST, TooFastError
from relook.gaze.samples import Samples
from tests.gaze.live.trackers import OpenGazeServer, eventually, record, steadily


def held(tracker):
    return tracker.buffer.between(-np.inf, np.inf)


def read(source, count):
    samples = []
    for batch in source.batches():
        samples.append(batch.samples)
        if sum(map(len, samples)) >= count:
            break
    return Samples.join(samples)


def test_the_real_wire_stream_is_read_whole_however_it_is_cut(data):
    wire = (data / "gaze/formats/gazepoint_wire_stream.txt").read_bytes()
    records = [ElementTree.fromstring(line).attrib for line in wire.splitlines() if line.startswith(b"<REC")]

    def script():
        for start in range(0, len(wire), 4099):
            yield wire[start : start + 4099]
            time.sleep(0.005)

    with OpenGazeServer(script) as server:
        samples = read(make_source(server.source), len(records))
    assert len(samples) == 312
    assert samples.t_ms == pytest.approx([1000 * float(one["TIME"]) for one in records])
    assert samples.x.tolist() == [float(one["BPOGX"]) for one in records]
    assert samples.y.tolist() == [float(one["BPOGY"]) for one in records]
    assert b'<SET ID="ENABLE_SEND_POG_BEST" STATE="1" />\r\n' in server.requests


def test_fractions_become_pixels_and_a_stale_position_is_lost():
    wire = record(1.0, 0.25, 0.5) + record(1.02, 0.25, 0.5, valid=False)
    with OpenGazeServer(lambda: [wire]) as server, open_tracker(server.source) as tracker:
        tracker.screen = Screen(2000, 1000)
        tracker.start()
        eventually(lambda: len(held(tracker)) == 2)
        assert (held(tracker).x[0], held(tracker).y[0]) == (500, 500)
        assert held(tracker).valid.tolist() == [True, False]


def test_a_tracker_that_drops_out_and_restarts_its_clock_is_picked_up_again():
    with OpenGazeServer(steadily(lambda s: (0.1, 0.1))) as server, open_tracker(server.source) as tracker:
        tracker.start()
        eventually(lambda: len(held(tracker)) > 40)
        server.script = steadily(lambda s: (0.5, 0.5))
        server.drop()
        eventually(lambda: held(tracker).x[-1] == 960)
        assert (np.diff(held(tracker).t_ms) > 0).all()
        eventually(lambda: (tracker.state(), tracker.problem) == ("tracking", ""))


def test_a_tracker_that_is_not_running_is_waited_for():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with open_tracker(f"gazepoint:{unused.getsockname()[1]}") as tracker:
            tracker.start()
            assert "Is Gazepoint Control running?" in eventually(lambda: tracker.problem)
            assert tracker.state() == "waiting"


def test_a_message_without_end_is_refused():
    with OpenGazeServer(lambda: [b"x" * 200_000]) as server, pytest.raises(RelookError, match="Open Gaze"):
        read(make_source(server.source), 1)


@pytest.mark.parametrize("name", ["replay:{}", "{}"])
def test_a_file_is_replayed_at_its_own_speed_and_then_ends(tmp_path, name):
    path = tmp_path / "gaze.csv"
    path.write_text("t_ms,x,y\n5000,100,200\n5100,,\n5300,300,400\n")
    with open_tracker(name.format(path)) as tracker:
        start_s = time.perf_counter()
        tracker.start()
        eventually(lambda: len(held(tracker)) == 3)
        assert time.perf_counter() - start_s >= 0.3
        np.testing.assert_array_equal(held(tracker).x, [100, np.nan, 300])
        eventually(lambda: tracker.state() == "ended")


def test_a_replay_in_fractions_needs_no_screen_size(tmp_path):
    path = tmp_path / "wire.txt"
    path.write_bytes(record(1, 0.25, 0.75) + record(1.01, 0.25, 0.75))
    batch = next(make_source(str(path)).batches())
    assert (batch.units, batch.samples.x[0], batch.samples.y[0]) == ("fractions", 0.25, 0.75)


def test_a_head_worn_camera_s_file_is_not_replayed_as_a_screen(data):
    with pytest.raises(RelookError, match="not on a screen"):
        make_source(str(data / "gaze/formats/pupil_cloud_invisible_gaze.csv"))


@pytest.mark.parametrize(
    "text",
    ["tobii", "", "gazepoint:a:b", "gazepoint:99999", "gazepoint:a/b", "post:1", "replay", "lsl:a@b}c"],
)
def test_a_bad_source_is_refused_in_one_line(text):
    with pytest.raises(RelookError, match=r"^--gaze[^\n]*$"):
        make_source(text)


def test_late_repeated_and_absurd_samples_never_become_positions():
    with open_tracker("post") as tracker:
        tracker.push(Batch(Samples.of([20, 0, 20, 10, np.nan], [3, 1, 9, 1e300, 5], [1] * 5), "pixels"))
        np.testing.assert_array_equal(held(tracker).x, [1, np.nan, 3])


def test_samples_past_the_rate_limit_are_refused_whole():
    flood = np.arange(BURST + 1.0)
    with open_tracker("post") as tracker:
        with pytest.raises(TooFastError, match="4,000 samples a second"):
            tracker.push(Batch(Samples.of(flood, flood, flood), "pixels"))
        assert not len(held(tracker))


@given(st.lists(st.integers(0, 40), max_size=12), st.integers(0, 300), st.integers(0, 300))
def test_the_ring_holds_the_newest_samples_as_a_list_would(sizes, start, end):
    buffer, times = SampleBuffer(32), []
    for size in sizes:
        new = list(range(len(times), len(times) + size))
        buffer.add(Samples.of(new, new, new))
        times += new
    assert buffer.between(start, end).x.tolist() == [t for t in times[-32:] if start <= t <= end]


@pytest.mark.parametrize("speed", [0.999, 1, 1.001])
def test_a_clock_s_offset_is_followed_through_delays_drift_and_a_restart(speed):
    clock, rng = RemoteClock(), np.random.default_rng(0)
    for true_ms in range(0, 600_000, 50):
        stamp_ms = (true_ms % 400_000) * speed + 1e12
        placed_ms = stamp_ms + clock.offset_ms(stamp_ms, true_ms + rng.exponential(15))
        assert true_ms % 400_000 < 1000 or abs(placed_ms - true_ms) < 8
