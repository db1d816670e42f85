"""What the routes share, and what is known about a request by the time that it reaches one."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from starlette.requests import Request

from samecase.service.accounts.throttle import LoginThrottle
from samecase.service.config import ServiceConfig
from samecase.service.repository import Repository
from samecase.service.repository.records import User
from samecase.service.review.similar import SimilarityIndex

Result = TypeVar("Result")


@dataclass(frozen=True)
class Service:
    repository: Repository
    """For the event loop's thread only. That is why every route is `async`."""
    config: ServiceConfig
    throttle: LoginThrottle = field(default_factory=LoginThrottle)
    similarity_index: SimilarityIndex = field(default_factory=SimilarityIndex)

    async def in_thread(self, work: Callable[[Repository], Result]) -> Result:
        """Runs slow work with a repository of its own, so that other requests are not held up."""

        def run() -> Result:
            with Repository(self.repository.path) as repository:
                return work(repository)

        return await asyncio.to_thread(run)


# These are plain functions, since FastAPI's dependencies would add to the time of every request.


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def user_of(request: Request) -> User:
    """The person who asks for a page."""
    user: User = request.state.user
    return user


def actor_of(request: Request) -> str:
    """The trail's name for the program that calls the API."""
    actor: str = request.state.actor
    return actor


def form_of(request: Request) -> Mapping[str, str]:
    """The fields that were posted to a page."""
    form: Mapping[str, str] = request.state.form
    return form
