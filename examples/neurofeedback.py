"""Draw the feedback: python neurofeedback.py [ADDRESS], beside `streamgsp demo neurofeedback`."""

import sys

from streamgsp.client import subscribe

for message in subscribe(*sys.argv[1:], topic="feedback"):
    bar = ("#" if message["reward"][-1] else "-") * round(40 * message["value"][-1])
    print(f"{message['phase']:12}{bar}", flush=True)
