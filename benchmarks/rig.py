"""Real `streamgsp` processes and LSL senders, for the long runs and the service's tests."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from urllib.parse import quote

import httpx
import numpy as np
import psutil
import yaml
from msgspec.structs import replace

from streamgsp.io import lsl
from streamgsp.io.ring import SHARED_MEMORY

PATIENCE_S = 90
"""A first run compiles the kernels, perhaps in several processes at once."""
AS_IN_A_TERMINAL = ("env", "--default-signal=HUP,INT")
"""Under nohup, or in the background, a program would inherit that these are ignored."""


def until(condition):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.03)
    return value


def unique(name):
    """Other programs on this machine may be sending too."""
    return f"{name}-{token_hex(3)}"


def write_config(folder, **config):
    path = folder / "config.yaml"
    path.write_text(yaml.safe_dump(config))
    return path


def streamgsp(*arguments, env=None):
    """Run a command to its end, and return its status and all that it printed."""
    with Program(*arguments, env=env) as program:
        return program.wait(), program.output


def first_line(example, argument):
    """Of what one of the examples prints."""
    command = [sys.executable, Path(__file__).parents[1] / "examples" / example, argument]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as running:
        line = running.stdout.readline()
        running.terminate()
    return line


class Program:
    """A `streamgsp` command in a session of its own, as in a terminal."""

    def __init__(self, *arguments, env=None):
        self.process = subprocess.Popen(
            [*AS_IN_A_TERMINAL, sys.executable, "-m", "streamgsp_services", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | (env or {}),
            start_new_session=True,
        )
        self.pid, self.output = self.process.pid, ""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.output += line

    def says(self, pattern):
        until(lambda: re.search(pattern, self.output) or not self._reader.is_alive())
        match = re.search(pattern, self.output)
        assert match, self.output
        return match

    def wait(self):
        """Its children share its output, so this waits for them too."""
        status = self.process.wait(PATIENCE_S)
        self._reader.join(PATIENCE_S)
        return status

    def members(self):
        """The living processes of its session."""
        found = []
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if os.getsid(process.pid) == self.pid and process.status() != "zombie":
                    found.append(process)
        return found

    def files(self):
        """Its run folder and its segments of shared memory."""
        places = Path(tempfile.gettempdir()), SHARED_MEMORY
        return [path for place in places for path in place.glob(f"streamgsp-{self.pid}-*")]

    def sweep(self):
        """Remove what a kill has left."""
        for path in self.files():
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def stop(self, send=os.killpg, number=signal.SIGINT):
        """Press Ctrl-C, and check that all ends in good time and leaves nothing."""
        began = time.monotonic()
        send(self.pid, number)
        status = self.wait()
        until(lambda: not self.members())
        assert time.monotonic() - began < 6  # it takes under 2 s unless the machine is busy
        assert not self.files()
        assert not re.search("Traceback|Warning:|leaked", self.output), self.output
        return status

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.wait()
        print(self.output)  # pytest shows it if the test fails


class Service(Program):
    """`streamgsp run` or `streamgsp demo`, on ports that the system chooses."""

    def __init__(self, *arguments):
        super().__init__(*arguments, "--port", 0, "--zmq-port", 0)

    def __enter__(self):
        try:
            self.port = int(self.says(r"http://127\.0\.0\.1:(\d+)/")[1])
            self.zmq = self.says(r"tcp://\S+")[0]
        except BaseException:
            super().__exit__()
            raise
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=PATIENCE_S, trust_env=False)
        return self

    def __exit__(self, error, *_):
        try:
            if not error and self.process.poll() is None:
                assert self.stop() == 0
        finally:
            self.http.close()
            super().__exit__()

    def get(self, name, part):
        return self.http.get(f"/api/streams/{quote(name)}/{part}").raise_for_status().json()

    def post(self, name, part, **body):
        return self.http.post(f"/api/streams/{quote(name)}/{part}", json=body)

    def command(self, name, **command):
        """The index at which it applied."""
        return self.post(name, "commands", **command).raise_for_status().json()["index"]

    def stream(self, name):
        """Empty while the stream is unknown, or the API is down."""
        with suppress(httpx.HTTPError):
            return self.http.get(f"/api/streams/{quote(name)}").raise_for_status().json()
        return {}

    def reaches(self, name, **wanted):
        """The stream's entry, once it has these values."""
        entry = {}

        def matches():
            entry.clear()
            entry.update(self.stream(name))
            return all(entry.get(key) == value for key, value in wanted.items())

        try:
            until(matches)
        except AssertionError:
            raise AssertionError(f"{name} never had {wanted}: {entry}\n{self.output}") from None
        return entry

    def child(self, role):
        processes = self.http.get("/health").json()["processes"]
        return next(process for process in processes if process["role"] == role)

    def metric(self, name):
        text = self.http.get("/metrics").text
        return float(re.search(rf"^streamgsp_{re.escape(name)} (.+)$", text, re.MULTILINE)[1])


class Sender:
    """An LSL stream from this process, which remembers all that it sent."""

    def __init__(self, description, *, rate=None, epoch=None, **changes):
        self.description = replace(description, **changes)
        self.name, self.rate = self.description.name, rate or description.rate
        self.now = epoch or lsl.clock()
        self.samples = np.empty((0, len(description.channels)), self.description.dtype)
        self.stamps = np.empty(0)
        self.open()

    def open(self):
        self._outlet = lsl.Outlet(self.description)

    def close(self):
        self._outlet = None

    def send(self, samples):
        assert self._outlet.wait_for_consumer(PATIENCE_S)
        samples = np.array(samples, self.description.dtype)
        stamps = self.now + np.arange(len(samples)) / self.rate
        self._outlet.push(samples, stamps)
        self.now += len(samples) / self.rate
        self.samples = np.concatenate([self.samples, samples])
        self.stamps = np.concatenate([self.stamps, stamps])

    def feed(self, service, samples, name=None):
        """Send, and return the stream's entry once the service has processed everything."""
        self.send(samples)
        return service.reaches(name or self.name, index=len(self.samples))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
