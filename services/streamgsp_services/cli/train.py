"""`streamgsp train`."""


def train() -> None:
    raise NotImplementedError
