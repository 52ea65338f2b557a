"""Builds the ASGI app: access checks, the Ask tab's routes, and Gradio behind them."""

import mimetypes
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import gradio as gr
from fastapi import FastAPI
from starlette.staticfiles import StaticFiles

from gaia_agent.errors import UsageError
from gaia_agent.settings import Settings
from gaia_agent.ui import pictures, rendering
from gaia_agent.ui.access.middleware import AccessMiddleware
from gaia_agent.ui.ask.routes import routes as ask_routes
from gaia_agent.ui.ask.source_routes import routes as source_routes
from gaia_agent.ui.layout import build_layout
from gaia_agent.ui.state import ServerState

_OAUTH = ("OAUTH_CLIENT_ID", "OAUTH_CLIENT_SECRET", "OAUTH_SCOPES", "OPENID_PROVIDER_URL")


def make_app(
    settings: Settings,
    space: str | None = None,
    load_settings: Callable[[], Settings] | None = None,
) -> FastAPI:
    """`space` is this Space's `owner/name`. `load_settings` reads the settings again."""
    server = ServerState(settings, space, load_settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with server.open():
            yield

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.server = server
    for routes in (ask_routes, source_routes, pictures.routes):
        app.include_router(routes)
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it text, which is then refused
    app.mount("/ask/static", StaticFiles(directory=rendering.STATIC / "ask"))
    app.add_middleware(AccessMiddleware, settings=settings.ui, space=space)
    if space:
        _add_sign_in(app)  # added later, so it runs first: the access checks read its session
    gr.mount_gradio_app(
        app,
        build_layout(server),
        "/",
        theme=rendering.theme(),
        css=rendering.style_sheet(),
        favicon_path=str(rendering.STATIC / "icon.svg"),
        footer_links=[],
        show_error=False,
        run_history=False,
        enable_monitoring=False,
        mcp_server=False,
        ssr_mode=False,
        pwa=False,
    )
    return app


def _add_sign_in(app: FastAPI) -> None:
    from gradio.oauth import attach_oauth

    if missing := [name for name in _OAUTH if not os.environ.get(name)]:
        raise UsageError(
            f"This Space has no {missing[0]}, so nobody could sign in. Put `hf_oauth: true` in the "
            "front matter of its README."
        )
    attach_oauth(app)
