"""Puts the web application together, with the monitor running beside it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI

from samecase.service.config import ServiceConfig
from samecase.service.monitor.schedule import monitoring
from samecase.service.repository import Repository
from samecase.service.web import api, login_pages, oversight_pages, review_pages
from samecase.service.web.access import AccessMiddleware
from samecase.service.web.errors import add_error_handlers
from samecase.service.web.state import Service

ROUTERS = (api.router, login_pages.router, review_pages.router, oversight_pages.router)


def create_app(repository: Repository, config: ServiceConfig) -> FastAPI:
    service = Service(repository, config)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # Read now, so that the first reviewer does not wait for every stored signature.
        service.similarity_index.refresh(repository)
        with monitoring(repository, config):
            yield

    # The interactive documentation pages are off, since they load scripts from other sites.
    app = FastAPI(
        title="samecase",
        version=version("samecase"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.service = service
    for router in ROUTERS:
        app.include_router(router)
    app.add_middleware(AccessMiddleware, service=service)
    add_error_handlers(app)
    _describe_tokens(app)
    return app


def _describe_tokens(app: FastAPI) -> None:
    """The middleware checks the tokens, so FastAPI does not know of them. It keeps this edit."""
    description = app.openapi()
    components = description.setdefault("components", {})
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    description["security"] = [{"token": []}]
