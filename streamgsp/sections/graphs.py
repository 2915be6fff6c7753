"""The sections for live graph analyses."""

from streamgsp.schema import Section


class GraphAnalyses(Section):
    pass
