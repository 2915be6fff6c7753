import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from rig import Service

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_browser_example(demo, page):
    files = partial(SimpleHTTPRequestHandler, directory=EXAMPLES)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/smoothness.html?port={demo.port}")
        server.shutdown()
    assert float(page.locator("output").filter(has_not_text="waiting").inner_text()) > 0


def first_line(example, argument):
    command = [sys.executable, EXAMPLES / example, argument]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as running:
        line = running.stdout.readline()
        running.terminate()
    return line


def test_the_pyzmq_example(demo):
    assert re.fullmatch(r"sample \d+: mode \d+\n", first_line("subscribe.py", demo.zmq))


@pytest.mark.parametrize(
    ("use", "line"), [("anesthesia", "spectral edge|[a-z_]+$"), ("neurofeedback", "baseline +-*$")]
)
def test_the_live_examples(use, line):
    with Service("demo", use) as service:
        assert re.match(line, first_line(f"{use}.py", service.zmq))


def test_the_offline_example(data):
    line = first_line("repair_recording.py", data / "eeg/eegmmidb/S003R01.edf")
    assert re.match(r"\('(C4..|Cp6.)',", line)


def test_examples_are_under_20_lines():
    assert max(len(file.read_text().splitlines()) for file in EXAMPLES.glob("*.*")) < 20
