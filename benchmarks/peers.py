"""The systems to compare with: `peers.py PEER STREAM CHANNELS RATE ADDRESS`.

The live benchmark starts them, with LSL already confined to this machine. Each imports only
what it uses, and none imports streamgsp, which ezmsg's environment lacks.
"""

import struct
import sys
import time
from contextlib import suppress

import numpy as np
import zmq

from eeg import hemisphere
from job import BAND_HZ, ORDER, TAU, Job, Results
from ports import LOOPBACK, free_ports

STAMP = struct.Struct("d")
MAX_PULL = 256


def pack(first_stamp: float, *arrays: np.ndarray) -> bytes:
    """One frame for all results, which is the cheapest way to send them."""
    columns = [array.reshape(len(array), -1) for array in arrays]
    return STAMP.pack(first_stamp) + np.hstack(columns, dtype=np.float32).tobytes()


def publisher(address: str) -> zmq.Socket:
    socket = zmq.Context.instance().socket(zmq.PUB)
    socket.bind(address)
    return socket


class PygspSteps:
    """The graph steps in PyGSP, which wants channels first."""

    def __init__(self, job: Job) -> None:
        import pygsp

        self._graph = pygsp.graphs.Graph(job.weights)
        self._graph.compute_fourier_basis()
        self._heat = pygsp.filters.Heat(self._graph, scale=TAU * self._graph.lmax)

    def __call__(self, signal: np.ndarray) -> Results:
        # The default Chebyshev filter is much slower, and dirichlet_energy is samples × samples.
        filtered = self._heat.filter(signal[:, :, None], method="exact").reshape(signal.shape)
        smoothness = np.sum(signal * (self._graph.L @ signal), axis=0)
        return Results(self._graph.gft(signal).T, smoothness, filtered.T)


def relay(stream: str, channels: int, rate_hz: int, address: str) -> None:
    """No processing at all: the floor that LSL and ZeroMQ set."""
    import pylsl

    socket = publisher(address)
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", stream)[0])
    buffer = np.empty((MAX_PULL, channels), np.float32)
    while True:
        samples, stamps = inlet.pull_chunk(1.0, MAX_PULL, buffer, min_samples=1, as_numpy=True)
        if len(stamps):
            socket.send(STAMP.pack(stamps[0]) + samples.tobytes())


def mne_lsl(stream: str, channels: int, rate_hz: int, address: str) -> None:
    from mne_lsl.stream import StreamLSL

    socket, job = publisher(address), Job(hemisphere(channels))
    graph_steps = PygspSteps(job)

    def publish(samples, stamps, info):
        socket.send(pack(stamps[0], *graph_steps(job.repair(samples).T)))
        return samples, stamps

    # It copies its whole buffer for every chunk, so a short one is to its advantage.
    inlet = StreamLSL(bufsize=0.25, name=stream).connect()
    inlet.filter(*BAND_HZ, picks="all").add_callback(publish)  # Butterworth, order 4
    while True:
        time.sleep(1)


def ezmsg(stream: str, channels: int, rate_hz: int, address: str) -> None:
    import ezmsg.core as ez
    from ezmsg.lsl.inlet import LSLInfo, LSLInletUnit
    from ezmsg.sigproc.butterworthfilter import ButterworthFilter
    from ezmsg.util.messages.axisarray import AxisArray
    from ezmsg.zmq.pubsub import ZMQMessage, ZMQSenderUnit

    job = Job(hemisphere(channels))

    class GraphSteps(ez.Unit):
        INPUT = ez.InputStream(AxisArray)
        OUTPUT = ez.OutputStream(ZMQMessage)

        @ez.subscriber(INPUT)
        @ez.publisher(OUTPUT)
        async def transform(self, message):
            results = job.transform(job.repair(message.data))
            yield self.OUTPUT, ZMQMessage(pack(message.axes["time"].offset, *results))

    # By default it rewrites the stamps, which identify the samples here.
    inlet = LSLInletUnit(
        info=LSLInfo(stream, nominal_srate=rate_hz), use_lsl_clock=True, processing_flags=0
    )
    band = ButterworthFilter(order=ORDER, cuton=BAND_HZ[0], cutoff=BAND_HZ[1], coef_type="sos")
    graph = GraphSteps()
    sender = ZMQSenderUnit(write_addr=address, zmq_topic="", wait_for_sub=False)
    ez.run(
        components={"INLET": inlet, "BAND": band, "GRAPH": graph, "SENDER": sender},
        connections=[
            (inlet.OUTPUT_SIGNAL, band.INPUT_SIGNAL),
            (band.OUTPUT_SIGNAL, graph.INPUT),
            (graph.OUTPUT, sender.INPUT),
        ],
        force_single_process=True,
        # By default it would join a graph server that is already running here.
        graph_address=(LOOPBACK, free_ports(1)[0]),
        auto_start=True,
    )


if __name__ == "__main__":
    peer, stream, channels, rate_hz, address = sys.argv[1:]
    run = {"relay": relay, "mne-lsl": mne_lsl, "ezmsg": ezmsg}[peer]
    with suppress(KeyboardInterrupt):
        run(stream, int(channels), int(rate_hz), address)
