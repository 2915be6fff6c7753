"""`streamgsp spare`."""


def spare() -> None:
    raise NotImplementedError
