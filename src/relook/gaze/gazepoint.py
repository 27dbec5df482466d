"""Gazepoint's Open Gaze records: one XML element a line, as sent over its socket."""

import re

import numpy as np

from relook.gaze.samples import Samples

ENABLE = ("ENABLE_SEND_TIME", "ENABLE_SEND_POG_BEST", "ENABLE_SEND_PUPIL_LEFT", "ENABLE_SEND_PUPIL_RIGHT")
"""What a client must switch on for its records to hold what is read here."""

_RECORD = re.compile(r"<REC\s[^<>]*>")
_FIELD = re.compile(r'\s(TIME|[BF]POG[XYV]|[LR]P[DV])\s*=\s*"\s*(-?\d{1,10}(?:\.\d*)?)\s*"')


def parse_records(text: str) -> Samples:
    """The samples in some whole `<REC/>` messages, in fractions of the screen. Other messages are ignored."""
    rows = []
    for record in _RECORD.findall(text):
        fields = {name: float(value) for name, value in _FIELD.findall(record)}
        if "TIME" not in fields:
            continue
        # FPOG is the tracker's own fixation filter: a last resort, where the raw point was not asked for.
        point = "BPOG" if "BPOGV" in fields else "FPOG"
        # An invalid record repeats the last position.
        seen = fields.get(point + "V") == 1 and point + "X" in fields and point + "Y" in fields
        x, y = (fields[point + "X"], fields[point + "Y"]) if seen else (np.nan, np.nan)
        pupils = [fields[eye + "PD"] for eye in "LR" if fields.get(eye + "PV") and fields.get(eye + "PD")]
        rows.append((fields["TIME"] * 1000, x, y, sum(pupils) / len(pupils) if pupils and seen else np.nan))
    return Samples(*np.array(rows, float).reshape(-1, 4).T)
