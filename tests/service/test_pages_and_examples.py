import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from rig import Service, first_line

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_browser_example(demo, page):
    files = partial(SimpleHTTPRequestHandler, directory=EXAMPLES)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/smoothness.html?port={demo.port}")
        server.shutdown()
    assert float(page.locator("output").filter(has_not_text="waiting").inner_text()) > 0


def test_the_pyzmq_example(demo):
    assert re.fullmatch(r"sample \d+: mode \d+\n", first_line("subscribe.py", demo.zmq))


def test_the_neurofeedback_example():
    with Service("demo", "neurofeedback") as service:
        assert re.match("baseline +-*$", first_line("neurofeedback.py", service.zmq))


def test_the_offline_example(data):
    line = first_line("repair_recording.py", data / "eeg/eegmmidb/S003R01.edf")
    assert re.match(r"\('(C4..|Cp6.)',", line)


def test_examples_are_under_20_lines():
    assert max(len(file.read_text().splitlines()) for file in EXAMPLES.glob("*.*")) < 20
