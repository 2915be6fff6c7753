"""Where the service listens, and whom it lets in. It holds paths, and never a secret."""

from ipaddress import ip_address
from typing import Annotated, Self

from pydantic import AfterValidator, Field

from streamgsp.config.schema import Section
from streamgsp.config.values import File
from streamgsp.errors import InputError


def _address(host: str) -> str:
    try:
        return str(ip_address("127.0.0.1" if host == "localhost" else host))
    except ValueError:
        raise ValueError(
            f"{host!r} is no IP address. Give one of this machine's, or 0.0.0.0 for all"
        ) from None


type Port = Annotated[int, Field(ge=0, le=65535)]


class ServerConfig(Section):
    host: Annotated[str, AfterValidator(_address)] = "127.0.0.1"
    port: Port = 8000
    zmq_port: Port = 5556
    keys: File | None = None
    """A folder made by `streamgsp keys`. Every client then needs its token or key."""
    certificate: File | None = None
    """For TLS, in PEM."""
    certificate_key: File | None = None
    """Its private key, unless the same file holds it."""
    names: tuple[str, ...] = ()
    """Further DNS names under which clients reach this machine."""

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.host).is_loopback

    def overridden(self, **options: object) -> Self:
        """With those options of the command line that were given."""
        given = {key: str(value) for key, value in options.items() if value is not None}
        return self.parse(self.model_dump() | given, where="option")

    def check(self) -> None:
        """Apart from validation, since the file and the options may each give a part."""
        if (self.names or not self.is_loopback) and not self.keys:
            raise InputError(
                f"Serving {', '.join(self.names) or self.host} lets other machines in, so it needs "
                "keys. Make them with `streamgsp keys DIR`, and add `--keys DIR`."
            )
        if self.certificate_key and not self.certificate:
            raise InputError("The certificate's key is given alone. Add `--certificate FILE`.")

    def authority(self, port: int) -> str:
        """As in a URL."""
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"

    def addresses(self, port: int, zmq_port: int) -> tuple[str, str]:
        """Of the page and of ZeroMQ, for a client on this machine."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        here, scheme = self.overridden(host=host), "https" if self.certificate else "http"
        return f"{scheme}://{here.authority(port)}/", f"tcp://{here.authority(zmq_port)}"
