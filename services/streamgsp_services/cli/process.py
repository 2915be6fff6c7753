"""`streamgsp process`."""

import os
import signal
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from streamgsp.errors import InputError
from streamgsp_services.cli.options import Content, Rate, Settings, Unit, Variable, load_config
from streamgsp_services.logs import printable


def process(
    files: Annotated[list[Path], Argument(help="Recordings, folders or BIDS trees.")],
    out: Annotated[Path, Option(help="Gets a folder for each recording.", metavar="DIR")],
    config: Settings = None,
    two_sided: Annotated[
        bool, Option("--two-sided", help="Fill gaps from both ends, which is not causal.")
    ] = False,
    trial: Annotated[
        tuple[float, float] | None,
        Option(metavar="START STOP", help="Measure these seconds around each event."),
    ] = None,
    jobs: Annotated[int | None, Option(min=1, help="Files at once.  [default: the cores]")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Of a Dask cluster.")] = None,
    trust: Annotated[bool, Option("--trust", help="Run a recording's feature file.")] = False,
    rate: Rate = None,
    unit: Unit = None,
    kind: Content = None,
    variable: Variable = None,
) -> None:
    """Repair and analyse recordings, and compare them in one table. A second run resumes."""
    if trial and not trial[0] < trial[1]:
        raise InputError("--trial must start before it stops, as in --trial -0.2 0.8.")
    from streamgsp_services.launch import CHILD_ENVIRONMENT, follow_parent

    os.environ.update(CHILD_ENVIRONMENT)
    from rich.console import Console
    from rich.progress import Progress

    from streamgsp.batch import cohort
    from streamgsp.batch.plan import Job, find_inputs
    from streamgsp.io.files import Hints
    from streamgsp.offline.donors import with_donors

    signal.signal(signal.SIGINT, signal.default_int_handler)  # so that unfinished folders go
    settings, out = with_donors(load_config(config)) if config else None, out.resolve()
    options = settings, Hints(rate, unit, kind, variable), two_sided, trial, trust
    planned = [Job(path, out, *options) for path in find_inputs(files, out)]
    cohort.check_outputs(planned)
    waiting, errors = [job for job in planned if job.results() is None], {}
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Processing", total=len(waiting))
        if scheduler and waiting:
            outcomes = cohort.on_cluster(waiting, scheduler)
        elif len(waiting) == 1:
            error = cohort.attempt(waiting[0], lambda share: bar.update(task, completed=share))
            outcomes = iter([(waiting[0], error)])
        else:
            outcomes = cohort.on_cores(waiting, jobs or os.process_cpu_count() or 1, follow_parent)
        for job, error in outcomes:
            bar.advance(task)
            if error:
                errors[job.path] = error
                console.print(
                    printable(error if str(job.path) in error else f"{job.path}: {error}")
                )
    summary = cohort.summarise(planned, errors)
    done = len(planned) - len(waiting)
    counts = f"{len(waiting) - len(errors)} processed, {done} done before, {len(errors)} failed."
    print(counts, printable(f"See {summary}, and report.html in each folder beside it."))
    raise Exit(bool(errors))
