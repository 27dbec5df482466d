import numpy as np

from relook.gaze.gazepoint import parse_records


def test_records_give_fractions_and_an_invalid_one_gives_no_position():
    samples = parse_records(
        '<ACK ID="ENABLE_SEND_DATA" STATE="1" />\r\n'
        '<REC TIME="1.5" TIME_TICK="77" BPOGX="0.25" BPOGY="-0.1" BPOGV="1" '
        'LPD="14" LPV="1" RPD="99" RPV="0" />\r\n'
        '<REC TIME="1.52" BPOGX="0.25" BPOGY="-0.1" BPOGV="0" FPOGX="0.3" FPOGY="0.3" FPOGV="1" />\r\n'
        '<REC TIME="1.54" FPOGX="0.5" FPOGY="0.75" FPOGV="1" />\r\n'
        '<REC CNT="4" />\r\n<REC TIME="1.56" BPOGX="0.'
    )
    np.testing.assert_allclose(
        np.column_stack([samples.t_ms, samples.x, samples.y, samples.pupil]),
        [[1500, 0.25, -0.1, 14], [1520, np.nan, np.nan, np.nan], [1540, 0.5, 0.75, np.nan]],
    )
