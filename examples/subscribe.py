"""Print the strongest graph mode of `streamgsp demo`, with plain pyzmq."""

import sys

import msgspec
import numpy as np
import zmq

socket = zmq.Context().socket(zmq.SUB)
socket.connect(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5556")
socket.subscribe("demo-eeg/gft/")
while True:
    topic, payload = socket.recv_multipart()
    message = msgspec.msgpack.decode(payload)
    array = message["gft"]
    gft = np.frombuffer(array["data"], array["dtype"]).reshape(array["shape"])
    print(f"sample {message['index']}: mode {np.abs(gft[0]).argmax()}", flush=True)
