"""Work with the LMS that goes on behind the pages, one piece at a time."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from threading import Lock, Thread

from grader.batch.send import Sending
from grader.common.errors import GraderError, InputError
from grader.connection import sign_in
from grader.connection.address import Address
from grader.connection.line import BadToken
from grader.connection.service import Connection, Progress


@dataclass(frozen=True)
class Ending:
    """What an errand has to say at its end."""

    sentences: Sequence[str]
    sendings: Sequence[Sending] = ()


class Purpose(StrEnum):
    FETCH = auto()
    SEND = auto()


class Phase(StrEnum):
    NEEDS_A_TOKEN = auto()
    RUNNING = auto()
    FAILED = auto()
    DONE = auto()


@dataclass
class Errand:
    """One fetch or one send, and how far it has got."""

    purpose: Purpose
    address: Address
    work: Callable[[Connection, Progress], Ending]
    phase: Phase = Phase.NEEDS_A_TOKEN
    progress: tuple[str, int, int] = ("Starting", 0, 1)
    problem: str = ""
    result: Ending = Ending(())
    begun: datetime = field(default_factory=datetime.now)

    @property
    def token_page(self) -> str:
        return sign_in.token_page(self.address)

    @property
    def what_to_copy(self) -> str:
        return sign_in.what_to_copy(self.address)


class Errands:
    """The desk's errand, and the token for it. No page is ever given the token."""

    def __init__(self, token: str = "", workers: int = 1) -> None:
        self.workers = workers
        self.latest: Errand | None = None
        self._token = token  # from the environment, or typed in where there is no keyring
        self._lock = Lock()

    def begin(self, errand: Errand, typed: str = "") -> None:
        """Start an errand, or else leave it waiting for someone to sign in."""
        with self._lock:
            if self.latest and self.latest.phase == Phase.RUNNING:
                raise InputError(f"Wait until the last {self.latest.purpose} has finished.")
            self.latest = errand
            if token := typed or self._token or sign_in.kept(errand.address):
                connection = sign_in.connect(errand.address, token)
                errand.phase, errand.problem = Phase.RUNNING, ""
                Thread(target=self._run, args=(errand, connection, typed), daemon=True).start()

    def _run(self, errand: Errand, connection: Connection, typed: str) -> None:
        def show(what: str, done: int, total: int) -> None:
            errand.progress = what, done, total

        try:
            with closing(connection.line):
                errand.result = errand.work(connection, show)
            if typed and not sign_in.keep(errand.address, typed):
                self._token = typed
            errand.phase = Phase.DONE
        except BadToken as error:
            if not typed and not self._token:
                sign_in.forget(errand.address)
            self._token = ""
            errand.problem, errand.phase = str(error), Phase.NEEDS_A_TOKEN
        except (InputError, GraderError, OSError) as error:
            errand.problem, errand.phase = str(error), Phase.FAILED
        except Exception as error:
            errand.problem, errand.phase = f"A fault in the grader: {error!r}.", Phase.FAILED
