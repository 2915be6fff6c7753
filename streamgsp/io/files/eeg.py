"""EEG in the formats that MNE reads."""

import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.description import Channel, Description
from streamgsp.errors import InputError
from streamgsp.io.files.damage import cut_short, malformed
from streamgsp.io.files.hints import Hints
from streamgsp.io.files.recording import Recording

# All that MNE reads and that can hold EEG. FieldTrip's .mat comes by way of `matlab`.
SUFFIXES = (
    *(".edf", ".bdf", ".gdf", ".vhdr", ".ahdr", ".set", ".fif", ".fif.gz", ".nedf", ".eeg"),
    *(".cnt", ".mff", ".mefd", ".cdt", ".dat", ".data", ".lay", ".nxe", ".ns3", ".ds"),
    *(".dap", ".rs3", ".dpa", ".cef", ".sqd", ".con", ".raw", ".ns1", ".ns2", ".ns4", ".ns5"),
    *(".ns6", ".ncs", ".nwb"),
)
_TYPES = {"stim": "Trigger"} | {
    kind: kind.upper() for kind in ("eeg", "eog", "ecg", "emg", "seeg", "ecog", "dbs", "gsr")
}
_FIFF_VOLTS = 107
_BLOCK_VALUES = 2**15  # few enough that reading them does not hold up a replay
_NEDF_RECORD = 5  # MNE fails on some reads that begin inside a record of this format
_MATLAB_HDF5 = b"MATLAB 7.3"


def read(path: Path, name: str, hints: Hints) -> Recording:
    return from_raw(_open(path, hints), name, path)


def from_raw(raw: Any, name: str, path: Path) -> Recording:
    """`path` names it in messages."""
    channels = tuple(_channel(raw, index) for index in range(len(raw.ch_names)))
    scales = np.array([1e6 if channel.unit else 1.0 for channel in channels])
    rate, length = float(raw.info["sfreq"]), int(raw.n_times)
    step = _NEDF_RECORD * max(_BLOCK_VALUES // len(channels) // _NEDF_RECORD, 1)

    def blocks() -> Iterator[Floats]:
        for start in range(0, length, step):
            try:
                block = raw.get_data(start=start, stop=start + step, verbose="error")
            except Exception as error:
                raise InputError(
                    f"Cannot read {path} beyond {start / rate:.1f} s ({error}). "
                    "It is damaged or has changed since it was opened. Copy it again."
                ) from None
            yield block.T * scales

    # With or without an orig_time, onsets count from sample 0, which a cropped file has lost.
    indices = np.rint(raw.annotations.onset * rate) - raw.first_samp
    events = [
        (int(index), str(text))
        for index, text in zip(
            indices.clip(0, length - 1), raw.annotations.description, strict=True
        )
    ]
    # float32 would round triggers above 2**24, and signals that ride on large offsets.
    description = Description(name, "EEG", rate, channels, "float64")
    return Recording(description, blocks, length, events, origin=raw)


def _open(path: Path, hints: Hints) -> Any:
    """MNE's `Raw`, once its last samples have proved to be there."""
    suffix = path.suffix.lower()
    if suffix == ".set" and not find_spec("pymatreader"):
        with path.open("rb") as file:
            if file.read(len(_MATLAB_HDF5)) == _MATLAB_HDF5:
                raise InputError(
                    "It is in MATLAB's 7.3 format. That needs the package pymatreader, which "
                    "does not install on Python 3.15 yet. Install streamgsp under Python 3.14, "
                    "or save it again from EEGLAB with pop_saveset(EEG, 'version', '7')."
                )
    try:
        with warnings.catch_warnings(action="ignore"):
            raw = _read_raw(path, hints)
    except FileNotFoundError as error:
        missing = Path(error.filename).name if error.filename else error
        raise InputError(
            f"A file that belongs to it is missing ({missing}). "
            "Keep all files of a recording in one folder, under their first names."
        ) from None
    except ImportError as error:
        raise InputError(f"MNE needs another package for this format. {error}") from None
    except Exception as error:  # each of MNE's readers fails in ways of its own
        raise malformed(suffix, error) from None
    if raw.n_times < 1:
        raise cut_short("it holds no samples")
    if not 0 < raw.info["sfreq"] < np.inf:
        raise malformed(suffix, f"its rate is {raw.info['sfreq']:g} Hz")
    if suffix in {".edf", ".bdf"}:
        _check_edf_duration(path, raw.duration)
    try:
        raw.get_data(start=(raw.n_times - 1) // _NEDF_RECORD * _NEDF_RECORD, verbose="error")
    except Exception:
        holder = Path(raw.filenames[-1]).name
        raise cut_short(f"{holder} ends before its {raw.n_times} samples do") from None
    if suffix in {".edf", ".bdf", ".gdf"} and _has_mixed_rates(raw):
        raw.load_data(verbose="error")  # resampling block by block would leave a seam at each
    return raw


def _read_raw(path: Path, hints: Hints) -> Any:
    import mne.io  # slow to import, and the simulators need only `Recording`

    read_raw, suffix = mne.io.read_raw, path.suffix.lower()
    # MNE has readers for these, but does not find them by the suffix.
    if suffix == ".mat":
        return mne.io.read_raw_fieldtrip(path, None, hints.variable)
    if suffix == ".raw":
        return mne.io.read_raw_egi(path, verbose="error")
    if suffix == ".ncs":  # one file for each channel
        return mne.io.read_raw_neuralynx(path.parent, verbose="error")
    if suffix.startswith(".ns"):
        return mne.io.read_raw_nsx(path, verbose="error")
    if suffix in {".edf", ".bdf"}:
        try:
            return read_raw(path, verbose="error")
        except Exception:  # annotations should be in UTF-8, but many clinical systems' are not
            return read_raw(path, encoding="latin1", verbose="error")
    if path.suffix == suffix or suffix not in {".vhdr", ".ahdr", ".set"}:
        return read_raw(path, verbose="error")

    # These readers insist on lower-case suffixes. Where the disk minds case, they get links.
    if (lowered := path.with_suffix(suffix)).exists() and lowered.samefile(path):
        return read_raw(lowered, verbose="error")
    with TemporaryDirectory() as folder:
        for file in (path, *path.parent.iterdir()):
            for alias in (file.name, file.stem + file.suffix.lower()):
                if not (link := Path(folder, alias)).is_symlink():
                    link.symlink_to(file.absolute())
        raw = read_raw(Path(folder, lowered.name), verbose="error")
        raw.filenames = [Path(file).resolve() for file in raw.filenames]
        return raw


def _check_edf_duration(path: Path, held_s: float) -> None:
    """MNE takes whatever part of an EDF is there, and would end the replay early in silence."""
    with path.open("rb") as file:
        header = file.read(256).replace(b"\0", b" ")
    try:
        announced_s = int(header[236:244]) * float(header[244:252])
    except ValueError:
        return
    if announced_s > held_s + 1e-3:
        raise cut_short(f"it holds {held_s:g} s of the {announced_s:g} s that it announces")


def _has_mixed_rates(raw: Any) -> bool:
    (header,) = raw._raw_extras
    return len(set(header["n_samps"][header["sel"]])) > 1


def _channel(raw: Any, index: int) -> Channel:
    fields = raw.info["chs"][index]
    (kind,) = raw.get_channel_types(index)
    # MNE calls every EDF channel volts, even a pulse or one without a unit, and leaves it unscaled.
    declared = (raw._orig_units or {}).get(fields["ch_name"], "V")
    is_voltage = kind != "stim" and fields["unit"] == _FIFF_VOLTS and declared[-1:] in {"V", "v"}
    x, y, z = place_mm = (1000 * fields["loc"][:3]).tolist()
    is_placed = is_voltage and any(place_mm) and np.isfinite(place_mm).all()
    return Channel(
        label=str(fields["ch_name"]),
        type=_TYPES.get(kind, "Misc"),
        unit="microvolts" if is_voltage else "",
        position=(x, y, z) if is_placed else None,
    )
