"""Every tabular format that can be read. The first description that fits a table is used."""

from dataclasses import replace

from relook.gaze.files.layout import BY_RATE, MICROSECONDS, MS, NANOSECONDS, SECONDS, Check, Layout, Point

_EYES = ("left", "right")
_SCENE = "the scene camera's picture"
_IMAGE = "image|image name|image file|stimulus|picture"

# Tobii Pro Lab writes Valid and Invalid. Studio grades each eye from 0 (found) to 4 (lost).
_TOBII_VALID = {eye: Check(f"Validity {eye}", "valid|[01]([.,]0+)?") for eye in _EYES}


def _in_pixels(name: str) -> str:
    return f"{name} [DACS px]|{name} (ADCSpx)|{name} [px]|{name}"


def _tobii_point(name: str, *valid: Check) -> Point:
    return Point(_in_pixels(f"{name} X"), _in_pixels(f"{name} Y"), valid)


_TOBII = Layout(
    "Tobii Pro Lab or Studio",
    time={
        "Recording timestamp [μs]|Recording timestamp [us]|MicroSecondTimestamp": MICROSECONDS,
        "Recording timestamp [ms]": MS,
        "Recording timestamp|Timestamp|Eyetracker timestamp|Eyetracker timestamp [μs]": BY_RATE,
    },
    points=(
        (_tobii_point("Gaze point", *_TOBII_VALID.values()),),
        tuple(_tobii_point(f"Gaze point {eye}", _TOBII_VALID[eye]) for eye in _EYES),
        tuple(Point(f"GazePointX{eye}", f"GazePointY{eye}", (_TOBII_VALID[eye],)) for eye in _EYES),
    ),
    rows=(
        Check("Sensor", "eye ?tracker"),
        Check("Validity left|Validity right", ".+"),
        Check("Event|StudioEvent", ""),
    ),
    pupils=tuple(
        (f"Pupil diameter {eye} [mm]|Pupil diameter {eye}|Pupil{eye}", _TOBII_VALID[eye]) for eye in _EYES
    ),
    trial="Recording name",
    image="Presented Media name|MediaName|StimuliName|Presented Stimulus name",
    placement=(
        _in_pixels("Presented Media position X") + "|" + _in_pixels("MediaPosX"),
        _in_pixels("Presented Media position Y") + "|" + _in_pixels("MediaPosY"),
        _in_pixels("Presented Media width") + "|MediaWidth",
        _in_pixels("Presented Media height") + "|MediaHeight",
    ),
    screen=(
        _in_pixels("Recording resolution width") + "|RecordingResolution",
        _in_pixels("Recording resolution height"),
    ),
)
_TOBII_MEDIA = replace(
    _TOBII,
    points=((Point("Gaze point X [MCS px]", "Gaze point Y [MCS px]", tuple(_TOBII_VALID.values())),),),
    picture="the stimulus's own picture",
)
_TOBII_GLASSES = replace(
    _TOBII,
    name="Tobii Glasses",
    needs="Gaze point 3D X|Gaze point 3D X [HUCS mm]",
    points=((Point("Gaze point X [MCS px]|Gaze point X", "Gaze point Y [MCS px]|Gaze point Y"),),),
    picture=_SCENE,
)
_TOBII_FIXATIONS = replace(
    _TOBII,
    name="Tobii fixations",
    points=((_tobii_point("Fixation point"),),),
    rows=(Check("Eye movement type|GazeEventType", "fixation"),),
    duration={"Eye movement event duration [ms]|Gaze event duration [ms]|Gaze event duration": MS},
    number="Eye movement type index|FixationIndex",
)
_TOBII_MEDIA_FIXATIONS = replace(
    _TOBII_FIXATIONS,
    points=((Point("Fixation point X [MCS px]", "Fixation point Y [MCS px]"),),),
    picture=_TOBII_MEDIA.picture,
)
_TOBII_STUDIO_FIXATIONS = replace(
    _TOBII,
    name="Tobii Studio fixations",
    time={"Timestamp": MS},
    points=((Point("MappedFixationPointX", "MappedFixationPointY"),),),
    duration={"FixationDuration": MS},
    number="FixationIndex",
)


def _sdk_pair(eye: str) -> Point:
    return Point(f"{eye}_gaze_point_on_display_area", None, (Check(f"{eye}_gaze_point_validity"),))


def _sdk_columns(eye: str) -> Point:
    pair = _sdk_pair(eye)
    return Point(f"{pair.x}_x", f"{pair.x}_y", pair.valid)


_TOBII_SDK = Layout(
    "Tobii Pro SDK",
    # The system's stamp is so long that spreadsheets round it.
    time={"device_time_stamp": MICROSECONDS, "system_time_stamp": MICROSECONDS},
    points=(tuple(map(_sdk_columns, _EYES)), tuple(map(_sdk_pair, _EYES))),
    unit="fractions",
    pupils=tuple((f"{eye}_pupil_diameter", Check(f"{eye}_pupil_validity")) for eye in _EYES),
    trial="trial",
)


def _gazepoint(*names: str) -> tuple[Point, ...]:
    return tuple(Point(f"{name}X", f"{name}Y", (Check(f"{name}V"),)) for name in names)


_GAZEPOINT = Layout(
    "Gazepoint",
    time={"TIME": SECONDS},
    points=(_gazepoint("BPOG"), _gazepoint("LPOG", "RPOG"), _gazepoint("FPOG")),
    unit="fractions",
    pupils=(("LPD", Check("LPV")), ("RPD", Check("RPV"))),
    image="MEDIA_NAME",
)
_GAZEPOINT_FIXATIONS = replace(
    _GAZEPOINT,
    name="Gazepoint fixations",
    time={"FPOGS": SECONDS},
    points=(_gazepoint("FPOG"),),
    duration={"FPOGD": SECONDS},
    distinct="FPOGID",
)


def _smi_point(eye: str) -> Point:
    x, y = (f"{eye[0]} POR {axis} [px]|Point of Regard {eye} {axis} [px]" for axis in "XY")
    return Point(x, y, (Check(f"{eye[0]} Event Info|Category {eye}", "(?!blink).*"),))


_SMI = Layout(
    "SMI samples",
    time={"Time": MICROSECONDS, "RecordingTime [ms]": MS},
    points=(tuple(map(_smi_point, _EYES)), (_smi_point("binocular"),)),
    rows=(Check("Type", "SMP"), Check("Category Group", "Eye")),
    pupils=tuple(
        (
            f"{eye[0]} Pupil Diameter [mm]|{eye[0]} Mapped Diameter [mm]|Pupil Diameter {eye} [mm]|"
            f"{eye[0]} Dia [px]|{eye[0]} Dia X [px]",
            None,
        )
        for eye in _EYES
    ),
    trial="Trial",
    image="Stimulus",
    announced=True,
)
_SMI_EVENTS = Layout(
    "SMI events",
    time={"Start": MICROSECONDS},
    points=((Point("Location X", "Location Y"),),),
    rows=(Check("Event Type", "fixation.*"),),
    pupils=(("Avg. Pupil Size X", None),),
    trial="Trial",
    announced=True,
    end={"End": MICROSECONDS},
    eye="Event Type",
)

_DATA_VIEWER = Layout(
    "EyeLink sample report",
    time={"TIMESTAMP": MS},
    points=(
        tuple(Point(f"{eye}_GAZE_X", f"{eye}_GAZE_Y", (Check(f"{eye}_IN_BLINK", "0"),)) for eye in _EYES),
        (Point("AVERAGE_GAZE_X", "AVERAGE_GAZE_Y"),),
    ),
    pupils=tuple((f"{eye}_PUPIL_SIZE", None) for eye in _EYES),
    trial="TRIAL_INDEX|TRIAL_LABEL",
    observer="RECORDING_SESSION_LABEL",
    image=_IMAGE,
)
_DATA_VIEWER_FIXATIONS = replace(
    _DATA_VIEWER,
    name="EyeLink fixation report",
    time={"CURRENT_FIX_START": MS},
    points=((Point("CURRENT_FIX_X", "CURRENT_FIX_Y"),),),
    pupils=(("CURRENT_FIX_PUPIL", None),),
    end={"CURRENT_FIX_END": MS},
    duration={"CURRENT_FIX_DURATION": MS},
)

_CONFIDENT = Check("confidence", at_least=0.6)
_ON_SURFACE = Check("on_surf|on_srf")
_CORE = Layout(
    "Pupil Core",
    time={"gaze_timestamp|timestamp": SECONDS},
    points=((Point("norm_pos_x", "norm_pos_y"),),),
    unit="fractions",
    from_bottom=True,
    picture=_SCENE,
    valid=(_CONFIDENT, _ON_SURFACE),
)
_CORE_SURFACE = replace(
    _CORE,
    name="Pupil Core surface",
    points=((Point("x_norm", "y_norm"),),),
    needs=_ON_SURFACE.column,
    picture="",
)
_CORE_FIXATIONS = replace(
    _CORE,
    name="Pupil Core fixations",
    time={"start_timestamp": SECONDS},
    duration={"duration": MS},
    number="fixation_id|id",
)
_CORE_SURFACE_FIXATIONS = replace(_CORE_FIXATIONS, needs=_ON_SURFACE.column, picture="")

_CLOUD = Layout(
    "Pupil Cloud",
    time={"timestamp [ns]": NANOSECONDS},
    points=((Point("gaze x [px]", "gaze y [px]"),),),
    picture=_SCENE,
    valid=(
        Check("worn"),
        Check("blink id", ""),
        Check("gaze detected on surface|fixation detected on surface|gaze detected in reference image"),
    ),
    trial="section id|recording id",
)
_CLOUD_SURFACE = replace(
    _CLOUD,
    name="Pupil Cloud surface",
    points=((Point("gaze position on surface x [normalized]", "gaze position on surface y [normalized]"),),),
    unit="fractions",
    picture="",
)
_CLOUD_REFERENCE = replace(
    _CLOUD,
    points=((Point("gaze position in reference image x [px]", "gaze position in reference image y [px]"),),),
    picture="the reference image",
)
_CLOUD_FIXATIONS = replace(
    _CLOUD,
    name="Pupil Cloud fixations",
    time={"start timestamp [ns]": NANOSECONDS},
    points=((Point("fixation x [px]", "fixation y [px]"),),),
    end={"end timestamp [ns]": NANOSECONDS},
)
_CLOUD_SURFACE_FIXATIONS = replace(
    _CLOUD_FIXATIONS,
    points=((Point("fixation x [normalized]", "fixation y [normalized]"),),),
    unit="fractions",
    picture="",
)

PLAIN = Layout(
    "plain samples",
    time={"t_ms|time_ms|timestamp_ms": MS, "t_s|time_s": SECONDS, "t|time|timestamp": BY_RATE},
    points=(
        (Point("x|x_px|gaze_x", "y|y_px|gaze_y"),),
        tuple(Point(f"{eye}_x|x_{eye}", f"{eye}_y|y_{eye}") for eye in _EYES),
    ),
    unit="either",
    valid=(Check("valid"),),
    pupils=(("pupil|pupil_size", None),),
    trial="trial",
    image=_IMAGE,
)
_PLAIN_FIXATIONS = replace(
    PLAIN, name="plain fixations", time={"start_ms": MS}, end={"end_ms": MS}, duration={"duration_ms": MS}
)

LAYOUTS = (
    _TOBII_GLASSES,
    _TOBII,
    _TOBII_FIXATIONS,
    _TOBII_STUDIO_FIXATIONS,
    _TOBII_MEDIA,
    _TOBII_MEDIA_FIXATIONS,
    _TOBII_SDK,
    _GAZEPOINT_FIXATIONS,
    _GAZEPOINT,
    _SMI,
    _SMI_EVENTS,
    _DATA_VIEWER_FIXATIONS,
    _DATA_VIEWER,
    _CORE_SURFACE,
    _CORE_SURFACE_FIXATIONS,
    _CORE_FIXATIONS,
    _CORE,
    _CLOUD_SURFACE,
    _CLOUD_SURFACE_FIXATIONS,
    _CLOUD_REFERENCE,
    _CLOUD_FIXATIONS,
    _CLOUD,
    PLAIN,
    _PLAIN_FIXATIONS,
)
