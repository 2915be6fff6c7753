"""The sections for live network analyses."""

from streamgsp.schema import Section


class NetworkAnalyses(Section):
    pass
