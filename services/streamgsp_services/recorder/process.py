"""The recorder's loop."""

import msgspec

from streamgsp.errors import InputError
from streamgsp_services.jobs import RecorderJob
from streamgsp_services.link import RECORDER, SUPERVISOR, Link, Note
from streamgsp_services.recorder.orders import FileOrder
from streamgsp_services.recorder.writer import Writer


def main(job: RecorderJob) -> None:
    link = Link(job.hub, RECORDER)
    link.send(SUPERVISOR, "hello")
    writers: dict[int, Writer] = {}
    while True:
        *_, (_, note) = link.receive(), *link.drain()  # the newest order includes the others
        orders = msgspec.convert(note["files"], list[FileOrder])
        for number in writers.keys() - {order.number for order in orders}:
            writers.pop(number).close()
        link.send(SUPERVISOR, "recorded", files=[_carry_out(order, writers) for order in orders])


def _carry_out(order: FileOrder, writers: dict[int, Writer]) -> Note:
    """A failure changes nothing, so the next order simply tries again."""
    report: Note = {"number": order.number, "error": None, "closed": False, "done": []}
    try:
        if order.number not in writers:
            writers[order.number] = Writer(order.path)
        report |= writers[order.number].write(order)
    except (OSError, InputError) as error:
        report["error"] = getattr(error, "strerror", None) or str(error)
    return report
