"""What the routes share."""

import hashlib
import hmac
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from samecase.service.accounts import Throttle
from samecase.service.looking import Watch
from samecase.service.production import connect
from samecase.service.similar import Neighbours


class Proxy(NamedTuple):
    """A login proxy: the header with the user's name, trusted from this address only."""

    header: str
    address: str


@dataclass
class Service:
    path: Path
    watch: Watch = field(default_factory=Watch)
    sample_rate: float = 0.1
    proxy: Proxy | None = None
    canary: Path | None = None
    canary_hours: float = 24
    look_seconds: float = 10
    demo: bool = False

    def __post_init__(self) -> None:
        self.db = connect(self.path)
        """For the event loop's thread. Other threads connect anew."""
        self.secret: bytes = self.db.execute("SELECT secret FROM status").fetchone()[0]
        self.throttle, self.neighbours = Throttle(), Neighbours()

    def keyed_hash(self, text: str) -> str:
        return hmac.new(self.secret, text.encode(), hashlib.sha256).hexdigest()
