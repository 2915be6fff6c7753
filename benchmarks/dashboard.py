"""The dashboard's frame rate, memory and processor time, in headless Chromium.

python benchmarks/dashboard.py [--minutes 10] [--demo eeg|anesthesia | --channels N]
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import httpx
import numpy as np
import psutil
from websockets.sync.client import connect

from eeg import hemisphere, spiral_labels, synthesize
from rig import PATIENCE_S, Program, Service, unique, until
from streamgsp.io.loopback import confine_lsl

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
STEP_S = 10
IS_LIVE = "!!document.querySelector('[data-live=true][aria-busy=false]')"
COUNT_FRAMES = """{
    // A chart resets its pen once for each frame that it really draws.
    const { reset } = CanvasRenderingContext2D.prototype;
    window.drawn = 0;
    CanvasRenderingContext2D.prototype.reset = function () {
        drawn += this.canvas.parentElement?.ariaLabel === "EEG traces";
        reset.call(this);
    };
}"""


class Tab:
    """Speaks DevTools itself. Playwright would copy every WebSocket frame, at a high cost."""

    def __init__(self, socket, browser):
        self._socket, self._browser = socket, psutil.Process(browser.pid)

    def call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while "id" not in (reply := json.loads(self._socket.recv(PATIENCE_S))):
            pass
        return reply["result"]

    def evaluate(self, script):
        return self.call("Runtime.evaluate", expression=script)["result"].get("value")

    def is_live(self):
        return self.evaluate(IS_LIVE)

    def processor_s(self):
        total = 0
        for process in [self._browser, *self._browser.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:2])
        return total

    def memory(self):
        """After a collection: MB of objects and typed arrays, MB of the renderers, and nodes."""
        self.call("HeapProfiler.collectGarbage")
        heap = self.call("Runtime.getHeapUsage")
        renderers = 0
        for process in self._browser.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if "--type=renderer" in " ".join(process.cmdline()):
                    renderers += process.memory_full_info().uss
        nodes = self.call("Memory.getDOMCounters")["nodes"]
        return (heap["usedSize"] + heap["backingStorageSize"]) / 1e6, renderers / 1e6, nodes


@contextmanager
def watching(url, stream, view=""):
    """Hold a dashboard open on a stream, from the moment that it is live. Gives its `Tab`."""
    if not (chromium := shutil.which("chromium")):
        raise SystemExit("This needs chromium on PATH.")
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        options = ["--headless", "--remote-debugging-port=0", f"--user-data-dir={profile}"]
        command = [chromium, *options, *QUIET, *as_root, "about:blank"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
            try:
                with connect(_tab_address(Path(profile)), proxy=None) as socket:
                    tab = Tab(socket, browser)
                    screen = {"width": 1440, "height": 900, "deviceScaleFactor": 1}
                    tab.call("Emulation.setDeviceMetricsOverride", mobile=False, **screen)
                    route = urlencode({"stream": stream, "view": view})
                    tab.call("Page.navigate", url=f"{url.rstrip('/')}/#{route}")
                    until(tab.is_live)
                    yield tab
            finally:
                browser.terminate()


def _tab_address(profile):
    file = profile / "DevToolsActivePort"
    port = until(lambda: file.exists() and file.read_text().split())[0]

    def tabs():
        targets = httpx.get(f"http://127.0.0.1:{port}/json", trust_env=False).json()
        return [target for target in targets if target["type"] == "page"]

    return until(tabs)[0]["webSocketDebuggerUrl"]


def measure(tab, minutes):
    tab.evaluate(COUNT_FRAMES)
    rows = []
    print("seconds  frames/s  cores  heap, MB  renderers, MB  nodes")
    for step in range(1, max(2, round(60 * minutes / STEP_S)) + 1):
        before = tab.evaluate("drawn"), tab.processor_s(), time.monotonic()
        time.sleep(STEP_S)
        after = tab.evaluate("drawn"), tab.processor_s(), time.monotonic()
        frames, processor_s, seconds = np.subtract(after, before)
        rows.append((step * STEP_S, frames / seconds, processor_s / seconds, *tab.memory()))
        print("{:7d} {:9.1f} {:6.2f} {:9.2f} {:14.1f} {:6d}".format(*rows[-1]), flush=True)

    seconds, rates, cores, heap, renderers, _ = np.transpose(rows)
    late = slice(min(len(rows) // 2, len(rows) - 2), None)
    print(f"Frames a second: median {np.median(rates):.1f}, least {rates.min():.1f}")
    print(f"Cores: median {np.median(cores):.2f}")
    for name, megabytes in (("Heap", heap), ("Renderers", renderers)):
        slope = 60 * np.polyfit(seconds[late], megabytes[late], 1)[0]
        print(f"{name}: {megabytes[-1]:.1f} MB, {slope:+.3f} MB a minute in the second half")


def saved_cap(channels, folder):
    import mne

    places = dict(zip(spiral_labels(channels), 0.09 * hemisphere(channels), strict=True))
    info = mne.create_info(list(places), 256, "eeg")
    info.set_montage(mne.channels.make_dig_montage(places, coord_frame="head"))
    raw = mne.io.RawArray(1e-6 * synthesize(hemisphere(channels), 256, 60).T, info, verbose="error")
    raw.save(path := Path(folder, "cap_raw.fif"), verbose="error")
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--demo", choices=["eeg", "anesthesia"], default="eeg")
    parser.add_argument("--channels", type=int, help="of a replayed cap, in place of a demo")
    arguments = parser.parse_args()
    confine_lsl()
    name = unique("cap") if arguments.channels else f"demo-{arguments.demo}"
    with ExitStack() as stack:
        if arguments.channels:
            file = saved_cap(arguments.channels, stack.enter_context(tempfile.TemporaryDirectory()))
            stack.enter_context(Program("replay", file, "--name", name, "--loop"))
        command = ("run", "--stream", name) if arguments.channels else ("demo", arguments.demo)
        service = stack.enter_context(Service(*command))
        service.reaches(name, state="running")
        with watching(service.url, name) as tab:
            measure(tab, arguments.minutes)


if __name__ == "__main__":
    main()
