"""The slow lane: one low-priority process that runs the fits of all streams."""

import logging

from streamgsp.pipeline.fits import run_fit
from streamgsp_services.jobs import SlowLaneJob
from streamgsp_services.link import SLOW_LANE, SUPERVISOR, Link

log = logging.getLogger(__name__)


def main(job: SlowLaneJob) -> None:
    link = Link(job.hub, SLOW_LANE)
    link.send(SUPERVISOR, "hello")
    while True:
        worker, note = link.receive()
        if note["op"] == "ping":
            link.send(SUPERVISOR, "pong")
            continue
        try:
            result = run_fit(note["stage"], note["arguments"])
        except Exception as error:  # one stream's fit must not end those of the others
            log.exception("A fit for %s failed", note["stage"])
            result = {"failed": repr(error)}
        link.send(worker, "fitted", stage=note["stage"], asked=note["asked"], result=result)
