"""XDF, as far as pyxdf does not go: writing it, and walking its chunks."""

from streamgsp.io.xdf.chunks import whole_chunks

__all__ = ["whole_chunks"]
