"""Try an installed streamgsp as its users would: each demo with its page, and a file."""

import re
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

import numpy as np

import streamgsp
from streamgsp.client import subscribe

RESULTS = {
    "eeg": ("gft", "gft"),
    "mocap": ("gft", "gft"),
    "anesthesia": ("anesthesia", "suppression_ratio"),
    "neurofeedback": ("feedback", "reward"),
}
"""For each demo, a topic and one of its fields."""

assert Path(streamgsp.__file__).is_relative_to(sys.prefix)
command = Path(sys.executable).with_name("streamgsp")


def load(url: str, loaded: set[str]) -> set[str]:
    """A page, and all the scripts and styles that it names."""
    loaded.add(url)
    text = build_opener(ProxyHandler({})).open(url, timeout=30).read().decode()
    for name in re.findall(r'"([\w./-]+\.(?:js|css))"', text):
        if urljoin(url, name) not in loaded:
            load(urljoin(url, name), loaded)
    return loaded


for kind, (topic, field) in RESULTS.items():
    arguments = [command, "demo", kind, "--port=0", "--zmq-port=0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as demo:
        try:
            page, address = (demo.stdout.readline().split()[-1] for _ in range(2))
            message = next(subscribe(address, f"demo-{kind}", topic, timeout=120))
            assert field in message
            if field == "gft":
                assert message["gft"].shape[1] == {"eeg": 32, "mocap": 39}[kind]
            assert any(url.endswith("views/anesthesia.js") for url in load(page, set()))
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0

noise = np.random.default_rng(0).normal(0, 10, (2000, 3))
np.savetxt("rest.csv", noise, delimiter=",", header="Fz,Cz,Pz", comments="")
subprocess.run([command, "process", "rest.csv", "--rate=200", "--out=results"], check=True)
assert next(Path("results").glob("*/report.html"))

if sys.version_info >= (3, 15):
    # A header and a parameter section with no frames: enough to get as far as the reader.
    sections = b"\x02\x50", b"\x01\x50\x01\x54"
    Path("walk.c3d").write_bytes(b"".join(section.ljust(512, b"\0") for section in sections))
    replay = subprocess.run(
        [command, "replay", "walk.c3d"], capture_output=True, text=True, timeout=60
    )
    assert replay.returncode == 1
    assert "Install streamgsp under Python 3.14" in replay.stderr, replay.stderr
    assert "Traceback" not in replay.stderr
print(f"It works on Python {sys.version.split()[0]}.")
