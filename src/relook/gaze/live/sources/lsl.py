"""Lab Streaming Layer, which most makers of trackers have an outlet for."""

import os
import re
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.gaze.live.sources.protocol import POLL_S, Batch, Units
from relook.gaze.samples import Samples

_TYPES = ("gaze", "eyetracking", "eyetracker")
_SILENCE_S = 5.0
_LEAST_CONFIDENCE = 0.5
_LARGEST_FRACTION = 4.0
_LOST_BEYOND = 30_000


def settings(host: str = "127.0.0.1") -> str:
    """liblsl's configuration. Left alone, it would search the whole network by multicast and broadcast."""
    return (
        "[ports]\nIPv6 = disable\n"
        "[multicast]\nResolveScope = machine\nMachineAddresses = {127.0.0.1}\nListenAddress = 127.0.0.1\n"
        # The shared port reaches just one of a machine's outlets. A known peer is asked on all their ports.
        f"[lab]\nKnownPeers = {{{host}}}\n"
        "[log]\nlevel = -3\n"
    )


class Lsl:
    label = "Lab Streaming Layer"

    def __init__(self, address: str = ""):
        """`address` is NAME, NAME@HOST or @HOST. The default is any gaze stream on this machine."""
        self._name, _, host = address.partition("@")
        if not re.fullmatch(r"[\w.-]*", host):
            raise RelookError(f'--gaze: "{host}" is not a host name or an IPv4 address.')
        try:
            import pylsl

            if not os.environ.get("LSLAPICFG"):
                pylsl.set_config_content(settings(host) if host else settings())
        except (ImportError, RuntimeError, AttributeError) as error:
            raise RelookError(
                "--gaze lsl needs a recent pylsl. In Relook’s source folder, run: pip install '.[lsl]'"
            ) from error
        self._pylsl = pylsl

    def batches(self) -> Iterator[Batch]:
        inlet = self._pylsl.StreamInlet(self._find(), max_buflen=5, recover=False)
        try:
            yield from self._read(inlet)
        except RuntimeError as error:  # All of pylsl's errors are of this kind.
            raise RelookError("The Lab Streaming Layer stream was lost.") from error
        finally:
            inlet.close_stream()

    def _find(self) -> Any:
        for stream in self._pylsl.resolve_streams(wait_time=1.0):
            named = stream.name() == self._name if self._name else _plain(stream.type()) in _TYPES
            if named and stream.channel_format() != self._pylsl.cf_string:
                return stream
        wanted = f'stream named "{self._name}"' if self._name else "stream of type Gaze"
        raise RelookError(f"No Lab Streaming Layer {wanted} was found. Is the tracker's outlet running?")

    def _read(self, inlet: Any) -> Iterator[Batch]:
        channels = find_channels(_describe(inlet.info(timeout=2.0)))
        inlet.open_stream(timeout=2.0)
        units, heard_s = channels.units, time.monotonic()
        while time.monotonic() - heard_s < _SILENCE_S:
            values, stamps_s = inlet.pull_chunk(max_samples=4096, as_numpy=True)
            samples = to_samples(stamps_s * 1000, values.astype(float), channels)
            if len(samples):
                heard_s = time.monotonic()
            if units is None and samples.valid.any():
                largest = np.nanmedian(np.maximum(np.abs(samples.x), np.abs(samples.y)))
                units = "pixels" if largest > _LARGEST_FRACTION else "fractions"
            yield Batch(samples, units or "pixels")
            time.sleep(POLL_S)
        raise RelookError("The Lab Streaming Layer stream is sending nothing.")


class Channels(NamedTuple):
    """Which columns hold what. `x` and `y` have one for each eye."""

    x: list[int]
    y: list[int]
    pupil: list[int]
    confidence: list[int]
    units: Units | None


def _plain(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())


def _describe(info: Any) -> list[dict[str, str]]:
    described, channel = [], info.desc().child("channels").child("channel")
    for _ in range(info.channel_count()):
        fields = ("label", "type", "unit", "coordinate_system")
        described.append({field: channel.child_value(field) for field in fields})
        channel = channel.next_sibling()
    return described


def find_channels(described: list[dict[str, str]]) -> Channels:
    """Reads each channel's type as the XDF gaze convention has it, or failing that its label."""

    def having(field: str, pattern: str) -> list[int]:
        return [n for n, one in enumerate(described) if re.fullmatch(pattern, _plain(one.get(field, "")))]

    eye = "(left|right|both|avg|l|r)?(eye)?"
    stem = "(gaze|gazepoint|gazepos|gazepointondisplayarea|screen|pog|bpog)?"
    x, y = (having("type", f"screen{axis}") or having("label", eye + stem + axis + eye) for axis in "xy")
    if not having("label", ".+") and not x and len(described) >= 2:
        x, y = [0], [1]
    if not x or len(x) != len(y):
        raise RelookError("The Lab Streaming Layer stream has no channels of type ScreenX and ScreenY.")
    if x[0] in having("coordinate_system", "world|camera|worldspace|cameraspace"):
        raise RelookError("The Lab Streaming Layer stream gives gaze in a scene camera, not on the screen.")
    units: Units | None = None
    if x[0] in having("unit", "pixels?|px"):
        units = "pixels"
    elif x[0] in having("unit", "normali[sz]ed"):
        units = "fractions"
    pupil = having("type", "diameter") or having("label", f"{eye}pupil(diameter|size|area)?{eye}")
    return Channels(x, y, pupil, having("type", "confidence") or having("label", "confidence"), units)


def to_samples(t_ms: FloatArray, values: FloatArray, channels: Channels) -> Samples:
    """The mean of the eyes that were tracked. `values` has shape (samples, channels)."""
    x, y = values[:, channels.x], values[:, channels.y]
    # Makers mark a lost eye with NaN, with (0, 0) or (-1, -1), or with a huge number.
    tracked = (np.abs(x) < _LOST_BEYOND) & (np.abs(y) < _LOST_BEYOND) & ~((x == y) & (x <= 0))
    if channels.confidence:
        sure = values[:, channels.confidence] >= _LEAST_CONFIDENCE
        tracked &= sure if sure.shape == tracked.shape else sure.any(axis=1, keepdims=True)
    pupil = values[:, channels.pupil]
    return Samples(t_ms, _mean(x, tracked), _mean(y, tracked), _mean(pupil, pupil > 0))


def _mean(values: FloatArray, counted: np.ndarray) -> FloatArray:
    with np.errstate(invalid="ignore"):
        return np.where(counted, values, 0).sum(axis=1) / counted.sum(axis=1)
