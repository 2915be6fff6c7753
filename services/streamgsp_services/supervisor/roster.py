"""The streams in reach, and what the service has made of each."""

import logging
from dataclasses import replace

from streamgsp.config import Config
from streamgsp.errors import InputError
from streamgsp_services.link import Note
from streamgsp_services.selection import NOTHING_FOUND, Choice, as_twin, choose
from streamgsp_services.supervisor.child import Child
from streamgsp_services.supervisor.discovery import Discovery
from streamgsp_services.supervisor.feed import Feed, new_worker
from streamgsp_services.supervisor.hub import Hub
from streamgsp_services.supervisor.run_folder import RunFolder
from streamgsp_services.supervisor.source import Source

log = logging.getLogger(__name__)

MAX_STREAMS = 32
"""That are processed, and as many again that are only recorded."""


class Roster:
    def __init__(self, config: Config, run: RunFolder, hub: Hub) -> None:
        self._config, self._run, self._hub = config, run, hub
        self._discovery = Discovery()
        self._spare: Child | None = new_worker()  # its imports overlap the search
        self.feeds: dict[str, Feed] = {}
        self._taps: dict[str, tuple[Choice, Source]] = {}
        """The streams that are only recorded, by uid."""
        self._others: list[Choice] = []
        self._explained: set[tuple[str, str | None]] = set()

    @property
    def workers(self) -> list[Child]:
        return list(filter(None, [*(feed.worker for feed in self.feeds.values()), self._spare]))

    def tend(self, recording: bool) -> None:
        if self._spare and not self._spare.process.is_alive():
            self._spare = None
        for choice, source in [
            *((f.choice, f.source) for f in self.feeds.values()),
            *self._taps.values(),
        ]:
            if source.acquisition:
                source.tend()
                if not source.acquisition:
                    self._discovery.lost(choice.description.uid)
        for feed in self.feeds.values():
            feed.tend()
        self._let_go(recording)
        self._adopt(recording)

    def _let_go(self, recording: bool) -> None:
        for uid, (choice, source) in list(self._taps.items()):
            if not recording or not source.acquisition:
                if recording:
                    log.warning("%s: lost", choice.name)
                source.end()
                del self._taps[uid]
        for name, feed in list(self.feeds.items()):
            # A sender that was refused and has gone is no longer a problem.
            if feed.state == "refused" and not feed.has_run and not feed.source.acquisition:
                self.feeds.pop(name).source.end()

    def _adopt(self, recording: bool) -> None:
        descriptions, feeds = self._discovery.streams(), self.feeds.values()
        in_reach = {description.uid for description in descriptions}
        in_use = {
            f.choice.description.uid for f in feeds if f.source.acquisition
        } | self._taps.keys()
        hosts = {feed.choice.description.host for feed in feeds}
        self._others = []
        for choice in choose((d for d in descriptions if d.uid not in in_use), self._config, hosts):
            try:
                if choice.action == "take":
                    self._take(choice, in_reach)
                elif choice.action == "record" and recording:
                    self._tap(choice)
                else:
                    self._leave(choice)
            except InputError as error:
                self._leave(replace(choice, action="refuse", reason=str(error)))

    def _take(self, choice: Choice, in_reach: set[str]) -> None:
        if (feed := self.feeds.get(choice.name)) is None:
            _require_room(len(self.feeds))
            self.feeds[choice.name] = Feed(choice, self._config, self._run, self._hub, self._spare)
            self._spare = None
        elif feed.state in ("running", "behind") or (
            feed.source.acquisition and feed.choice.description.uid in in_reach
        ):
            self._leave(as_twin(choice))
        elif choice.description.host != (host := feed.choice.description.host):
            raise InputError(f"The stream of this name came from {host!r}. Restart to change over.")
        else:
            feed.attach(choice)

    def _tap(self, choice: Choice) -> None:
        _require_room(len(self._taps))
        source = self._run.new_source(choice.name, choice.description)
        source.acquire(choice.description)
        self._taps[choice.description.uid] = choice, source
        log.info("%s: recording it unprocessed", choice.name)

    def _leave(self, choice: Choice) -> None:
        self._others.append(choice)
        if (key := (choice.name, choice.reason)) not in self._explained:
            self._explained.add(key)
            if choice.action == "refuse":
                log.error("Cannot use stream %r. %s", choice.name, choice.reason)
            elif choice.kind != "events" and choice.description.type != "Feedback":  # our own
                log.info("Leaving stream %r alone. %s", choice.name, choice.reason)

    def advise(self) -> None:
        """Say what to check for the streams that have not come."""
        seen = [feed.choice for feed in self.feeds.values()] + self._others
        seen += [choice for choice, _ in self._taps.values()]
        for entry in self._config.streams:
            if not any(entry.selects(choice.description) for choice in seen):
                wanted = entry.model_dump(include={"name", "host", "source_id"}, exclude_none=True)
                which = "".join(f" with {key} {value!r}" for key, value in wanted.items())
                log.warning("Still waiting for a stream%s. See `streamgsp streams`.", which)
        if not seen:
            log.warning("No LSL stream is in reach yet. %s", NOTHING_FOUND)

    def describe(self) -> list[Note]:
        return [
            *(feed.describe() for feed in self.feeds.values()),
            *(choice.describe() | {"state": "recorded"} for choice, _ in self._taps.values()),
            *(choice.describe() for choice in self._others),
        ]


def _require_room(taken: int) -> None:
    if taken >= MAX_STREAMS:
        raise InputError(
            f"One service takes at most {MAX_STREAMS} streams. Select those that you need, "
            "or start a second service on other ports."
        )
