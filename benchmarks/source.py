"""The LSL sender: `source.py NAME RATE SAMPLES.npy`, started by the live benchmark.

It loops the samples until its input closes, and then writes the time of every push.
"""

import sys
import threading
import time
from itertools import cycle

import numpy as np
import pylsl

from eeg import hemisphere, spiral_labels
from streamgsp.io.loopback import confine_lsl

PUSHES_PER_S = 256
HEAD_RADIUS_MM = 95


def open_outlet(name: str, channels: int, rate_hz: int) -> pylsl.StreamOutlet:
    info = pylsl.StreamInfo(name, "EEG", channels, rate_hz, "float32", name)
    parent = info.desc().append_child("channels")
    for label, position in zip(spiral_labels(channels), hemisphere(channels), strict=True):
        channel = parent.append_child("channel")
        for key, value in {"label": label, "type": "EEG", "unit": "microvolts"}.items():
            channel.append_child_value(key, value)
        location = channel.append_child("location")
        for axis, millimetres in zip("XYZ", HEAD_RADIUS_MM * position, strict=True):
            location.append_child_value(axis, f"{millimetres:.3f}")
    return pylsl.StreamOutlet(info)


def main(name: str, rate_hz: int, samples: np.ndarray) -> None:
    channels = samples.shape[1]
    outlet = open_outlet(name, channels, rate_hz)
    until_closed = threading.Thread(target=sys.stdin.read, daemon=True)
    until_closed.start()
    print(flush=True)  # ready
    start, pushed = pylsl.local_clock(), []
    for chunk in cycle(samples.reshape(-1, rate_hz // PUSHES_PER_S, channels)):
        if not until_closed.is_alive():
            break
        time.sleep(max(0, start + len(pushed) / PUSHES_PER_S - pylsl.local_clock()))
        pushed.append(pylsl.local_clock())
        outlet.push_chunk(chunk, pushed[-1])
    sys.stdout.buffer.write(np.array(pushed).tobytes())


if __name__ == "__main__":
    confine_lsl()
    main(sys.argv[1], int(sys.argv[2]), np.load(sys.argv[3]))
