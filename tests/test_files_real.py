"""Every real recording reaches the pipeline, or is refused with what resolves it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from streamgsp import Pipeline, Stream
from streamgsp.errors import InputError
from streamgsp.io.files import Hints, open_recording, open_recordings

# From a pattern to what the first attempt is told, and the hints that answer it.
NEEDS = {
    "bis_*.mat": ("--rate", Hints(rate=128)),
    "kyoto_*.tsv": ("--rate", Hints(rate=128)),
    "ktk_*.csv": ("unit", Hints(unit="m")),
    "minimal.xdf": ("eeg.band", None),
    "muse_monitor*": ("1.02 s apart", None),
    "polar_*.xdf": ("no EEG or motion", None),
    "empty_streams.xdf": ("no EEG or motion", None),
}


def process(path, hints=None):
    recording = open_recording(path, hints)
    stream = Stream.from_description(recording.description)
    samples = recording.read(50)
    stamps = None if recording.stamps is None else recording.stamps[:50]
    assert len(Pipeline(stream).process(samples, stamps).signal) == 50


@pytest.mark.parametrize(
    "pattern",
    [
        *(f"eeg/**/*.{suffix}" for suffix in ("nedf", "set", "edf", "bdf", "vhdr", "EEG")),
        *("mocap/*.c3d", "mocap/*.trc", "mocap/*.csv", "xdf/*", "vendor_csv/*", "anesthesia/*"),
    ],
)
def test_file_reaches_the_pipeline_or_is_refused_with_its_cause(data, pattern):
    if pattern.endswith("c3d"):
        pytest.importorskip("ezc3d")
    paths = list(data.glob(pattern, case_sensitive=True))
    assert paths
    for path in paths:
        cause, hints = next((NEEDS[key] for key in NEEDS if path.match(key)), (None, None))
        if cause:
            with pytest.raises(InputError, match=cause):
                process(path)
        if hints or not cause:
            process(path, hints)


@pytest.mark.parametrize(
    ("text", "c3d"),
    [("pyomeca_markers", "pyomeca_markers_analogs"), ("ktk_tennis_serve", "ktk_tennis_serve")],
)
def test_csv_equals_the_c3d_of_the_same_take(data, text, c3d):
    pytest.importorskip("ezc3d")
    one, other = (open_recording(data / "mocap" / name) for name in (f"{text}.csv", f"{c3d}.c3d"))
    assert one.description.rate == other.description.rate
    assert_allclose(np.sort(one.read(9999)), np.sort(other.read(9999)), rtol=1e-4, atol=1e-6)


def test_both_openbci_layouts_give_the_same_samples(data):
    old, new = map(open_recording, data.glob("vendor_csv/OpenBCI*"))
    assert old.length == new.length == 22490
    assert_array_equal(old.read(99_999), new.read(99_999))


def test_streams_stay_in_step_across_a_clock_reset(data):
    eeg, markers = open_recordings(data / "xdf/clock_resets.xdf")
    assert (np.diff(eeg.stamps) > 0).all()
    assert eeg.stamps[0] < markers.stamps.min() < markers.stamps.max() < eeg.stamps[-1]
