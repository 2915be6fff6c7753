"""The routes for recording, notes and cases."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from pydantic import Field

from streamgsp.config import Case
from streamgsp.config.schema import Section
from streamgsp.io.profile import profile_folder
from streamgsp_services.api.backend import Backend
from streamgsp_services.link import SUPERVISOR, processing_address

MAX_NOTE_CHARACTERS = 4000


class Recording(Section):
    recording: bool


class NewNote(Section):
    text: Annotated[str, Field(min_length=1, max_length=MAX_NOTE_CHARACTERS)]
    time: float | None = None
    """On the LSL clock, for a note about an earlier moment."""


def session_routes(backend: Backend) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/recording")
    async def get_recording() -> dict[str, Any]:
        """The case, and how its recording stands."""
        return (await backend.overview())["session"]

    @router.post("/recording")
    async def set_recording(wish: Recording) -> dict[str, Any]:
        """Start a new file, or finish the one that is open."""
        return await backend.ask(SUPERVISOR, "record", on=wish.recording)

    @router.post("/notes")
    async def add_note(note: NewNote) -> dict[str, Any]:
        """It becomes an event of every stream, and goes into the recording."""
        return await backend.ask(SUPERVISOR, "note", text=note.text, time=note.time)

    @router.post("/case")
    async def new_case(case: Case) -> dict[str, Any]:
        """The next person: a new file if one is open, and nothing kept of the last."""
        return await backend.ask(SUPERVISOR, "case", case=case.model_dump())

    @router.post("/profile")
    async def save_profile() -> dict[str, Any]:
        """Save what was learned of this participant, for a later case with `load`."""
        overview = await backend.overview()
        session = overview["session"]
        names = [stream["name"] for stream in overview["streams"] if "sensors" in stream]
        if not session["participant"] or not names:
            raise HTTPException(409, "This needs a case with a participant code, and a stream.")
        folder = str(profile_folder(session["folder"], session["participant"]))
        files = [
            await backend.ask(processing_address(n), "save_profile", folder=folder) for n in names
        ]
        return {"files": files}

    return router
