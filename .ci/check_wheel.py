"""Try the installed wheel as a user on Python 3.15 would."""

import signal
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import streamgsp
from streamgsp.client import subscribe

assert Path(streamgsp.__file__).is_relative_to(sys.prefix)
command = Path(sys.executable).with_name("streamgsp")

with subprocess.Popen(
    [command, "demo", "--port=0", "--zmq-port=0"], stdout=subprocess.PIPE, text=True
) as demo:
    try:
        page, address = (demo.stdout.readline().split()[-1] for _ in range(2))
        assert next(subscribe(address, "demo-eeg", "gft", timeout=120))["gft"].shape[1] == 32
        for path, text in {"": b"<table>", "static/streams.js": b"/api/streams"}.items():
            assert text in build_opener(ProxyHandler({})).open(page + path, timeout=30).read()
    finally:
        demo.send_signal(signal.SIGINT)
assert demo.returncode == 0

# A header and a parameter section with no frames: enough to get as far as the reader.
Path("walk.c3d").write_bytes(b"\x02\x50".ljust(512, b"\0") + b"\x01\x50\x01\x54".ljust(512, b"\0"))
replay = subprocess.run([command, "replay", "walk.c3d"], capture_output=True, text=True, timeout=60)
assert replay.returncode == 1
assert "Install streamgsp under Python 3.14" in replay.stderr, replay.stderr
assert "Traceback" not in replay.stderr
print(f"The wheel works on Python {sys.version.split()[0]}.")
