"""Repair a recording in MNE: python repair_recording.py FILE"""

import sys

import mne

from streamgsp import repair_raw

repaired = repair_raw(mne.io.read_raw(sys.argv[1], verbose="error"))
for note in repaired.annotations:
    if note["description"] == "repaired":
        print(f"{note['ch_names']} from {note['onset']:.1f} s, for {note['duration']:.1f} s")
