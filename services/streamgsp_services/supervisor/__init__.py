"""The process that starts, connects and watches all others."""

from streamgsp_services.supervisor.supervisor import Supervisor

__all__ = ["Supervisor"]
