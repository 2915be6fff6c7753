"""The command line. Child processes import this too, so it loads nothing until it is run."""


def main() -> None:
    from streamgsp_services.cli.app import run_app

    run_app()
