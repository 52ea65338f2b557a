"""What every route of the Ask tab starts from: the visitor's session, and the turn it names."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException as Refusal

from gaia_agent.ui.background import describe_error
from gaia_agent.ui.conversation.turns import ShownTurn
from gaia_agent.ui.conversation.visitor_conversations import NotOnServer
from gaia_agent.ui.rendering import reword_advice
from gaia_agent.ui.session import VisitorSession
from gaia_agent.ui.state import ServerState


async def _server(request: Request) -> AsyncIterator[ServerState]:
    """Also turns any error of the route into one line for the page to show."""
    server: ServerState = request.app.state.server
    try:
        yield server
    except (Refusal, RequestValidationError):
        raise
    except Exception as error:
        status = 404 if isinstance(error, NotOnServer) else 400
        raise HTTPException(status, reword_advice(describe_error(error, server.latest))) from None


Server = Annotated[ServerState, Depends(_server)]


async def _session(request: Request, server: Server) -> VisitorSession:
    return server.session(request.state.visitor)


Session = Annotated[VisitorSession, Depends(_session)]


async def _turn(id: str, number: int, session: Session) -> ShownTurn:
    """Only a turn of this visitor's is found, so this is the check that guards its files."""
    return await asyncio.to_thread(session.conversations.turn, id, number)


Turn = Annotated[ShownTurn, Depends(_turn)]
TURN_PATH = "/ask/conversations/{id}/{number}"
