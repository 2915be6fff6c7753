import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from streamgsp.errors import InputError
from streamgsp.io.files import Hints, eeg, open_recording

SAMPLES = np.arange(40.0).reshape(20, 2)


def test_largest_array_is_taken_with_time_along_its_longer_side(tmp_path):
    savemat(path := tmp_path / "take.mat", {"index": [1, 2, 3], "y": SAMPLES.T, "Fs": 250})
    recording = open_recording(path)
    assert recording.description.rate == 250
    assert_array_equal(recording.read(99), SAMPLES)
    assert open_recording(path, Hints(variable="index")).length == 3
    with pytest.raises(InputError, match="--variable one of y, index"):
        open_recording(path, Hints(variable="Y"))


def test_fieldtrip_structure_goes_to_mne(tmp_path):
    pytest.importorskip("pymatreader")
    labels, times = np.array(["C3", "C4"], object), np.arange(20) / 100
    raw = {"trial": SAMPLES.T, "label": labels, "time": times, "fsample": 100.0}
    savemat(path := tmp_path / "take.mat", {"rest": raw})
    description = open_recording(path).description
    assert ([c.label for c in description.channels], description.rate) == (["C3", "C4"], 100)


def test_eeglab_in_hdf5_without_pymatreader_says_what_to_do(tmp_path, monkeypatch):
    (path := tmp_path / "take.set").write_bytes(b"MATLAB 7.3 MAT-file")
    monkeypatch.setattr(eeg, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"Python 3\.14, or save it again"):
        open_recording(path)


def test_every_format_that_mne_reads_is_routed_unless_it_holds_no_eeg():
    from mne.io._read_raw import _get_supported

    optical_or_magnetic = {".hdr", ".snirf", ".txt", ".asc", ".bin"}
    last_parts = {f".{suffix.rpartition('.')[2]}" for suffix in _get_supported()}
    assert last_parts - {*eeg.SUFFIXES, ".gz", ".mat"} == optical_or_magnetic
