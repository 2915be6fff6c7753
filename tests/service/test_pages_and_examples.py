import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_browser_example(demo, page):
    files = partial(SimpleHTTPRequestHandler, directory=EXAMPLES)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/smoothness.html?port={demo.port}")
        server.shutdown()
    assert float(page.locator("output").filter(has_not_text="waiting").inner_text()) > 0


def test_the_pyzmq_example(demo):
    command = [sys.executable, EXAMPLES / "subscribe.py", demo.zmq]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as example:
        line = example.stdout.readline()
        example.terminate()
    assert re.fullmatch(r"sample \d+: mode \d+\n", line)


def test_examples_are_under_20_lines():
    assert max(len(file.read_text().splitlines()) for file in EXAMPLES.glob("*.*")) < 20
