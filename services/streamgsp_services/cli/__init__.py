"""The command line. Child processes import this too, so it loads nothing until it is run."""

import signal


def main() -> None:
    # Until the supervisor takes Ctrl-C over, there is nothing to clear up, and an exception
    # in the middle of an import would end in a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from streamgsp_services.cli.app import run_app

    run_app()
