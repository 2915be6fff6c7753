"""From what a sender declares and the user corrects to sensors, units and places."""

from streamgsp.layout.kinds import kind_of
from streamgsp.layout.labels import find_sensor
from streamgsp.layout.skeleton import plug_in_gait_edges

__all__ = ["find_sensor", "kind_of", "plug_in_gait_edges"]
