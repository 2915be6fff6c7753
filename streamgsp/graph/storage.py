"""The file format of saved graphs."""

from typing import ClassVar

from streamgsp.documents import Document
from streamgsp.graph.laplacians import Kind


class SavedGraph(Document, tag="streamgsp-graph"):
    NAME: ClassVar = "graph"
    REMEDY: ClassVar = "Make one with `streamgsp learn` or `Graph.save`."

    labels: tuple[str, ...] | None
    weights: list[list[float]]
    basis: list[list[float]]
    laplacian: Kind = "combinatorial"
