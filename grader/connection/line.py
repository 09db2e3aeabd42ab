"""HTTP to one site. A token goes only to that site, and nothing travels in the clear."""

import ssl
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import httpx
import msgspec
import tenacity

from grader import __version__
from grader.common.errors import InputError
from grader.common.text import brief
from grader.connection.address import Address, is_loopback

T = TypeVar("T")
U = TypeVar("U")
AT_ONCE = 4
TRIES = 5
FIRST_WAIT = 1.0  # seconds. It doubles each time
_LONGEST_WAIT = 60
_MOST_BYTES = 100 << 20
_MOST_REDIRECTS = 5


class BadToken(InputError):
    """The site does not know this token, so a person must sign in again."""


class Hiccup(InputError):
    """A failure that may pass. What was asked for may have been done all the same."""

    def __init__(self, what: str, wait: float = 0) -> None:
        super().__init__(f"{what} Try again in a while.")
        self.wait = wait


class HttpReply(NamedTuple):
    """An answer that has been read to its end."""

    status: int
    content: bytes
    location: str  # where it redirects to, if it does
    next_page: str


def patiently(work: Callable[[], T]) -> T:
    """Do some work, and again after a hiccup. It must be safe to do twice."""
    backing_off = tenacity.wait_exponential(FIRST_WAIT)

    def wait(state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        asked = error.wait if isinstance(error, Hiccup) else 0
        return min(max(backing_off(state), asked), _LONGEST_WAIT)

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(Hiccup),
        stop=tenacity.stop_after_attempt(TRIES),
        wait=wait,
        reraise=True,
    )
    return retrying(work)


def several_at_once(work: Callable[[T], U], things: Iterable[T]) -> Iterable[U]:
    """The result for each thing, in order. A failure stops those that have not begun."""
    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        yield from pool.map(work, things)
    finally:
        pool.shutdown(cancel_futures=True)


class SiteLine:
    """The requests to one site, and to wherever it keeps its files."""

    def __init__(self, address: Address, token: str = "") -> None:
        self.address, self._token = address, token
        self._site = httpx.URL(address.site)
        self._client = httpx.Client(
            headers={"User-Agent": f"knights-tour-kit/{__version__}"},
            timeout=httpx.Timeout(120, connect=15),
            trust_env=self._site.scheme == "https",  # a proxy could read plain HTTP
        )

    def close(self) -> None:
        self._client.close()

    def is_the_site(self, url: str) -> bool:
        other, site = httpx.URL(url), self._site
        return (other.scheme, other.host, other.port) == (site.scheme, site.host, site.port)

    def token_for(self, url: str) -> str:
        """The token, for a request to this address."""
        if not self.is_the_site(url):
            raise InputError(
                f"{self._site.host} says to ask {brief(httpx.URL(url).host)}, which is not given "
                "your token. Copy the assignment's address afresh from your browser."
            )
        return self._token

    def quoted(self, words: str) -> str:
        """What the site has said, fit to be shown."""
        safe = words.replace(self._token, "...") if self._token else words
        return f'"{brief(safe)}"'

    def request(self, method: str, url: str, most: int = _MOST_BYTES, **options: Any) -> HttpReply:
        """One request. Redirects are not followed, and no more than `most` bytes are read."""
        target = httpx.URL(url)
        is_local = self._site.scheme == target.scheme == "http" and is_loopback(target.host)
        if target.scheme != "https" and not is_local:
            raise InputError(f"{self._site.host} gave an address that is not secure. Use files.")
        try:
            with self._client.stream(method, target, **options) as response:
                content = bytearray()
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > most:
                        raise Hiccup(f"{target.host} sent more than it should have.")
        except httpx.RequestError as error:
            raise _explained(error, target.host) from None
        if response.status_code == 429 or response.status_code >= 500:
            wait = response.headers.get("Retry-After", "")
            what = f"{target.host} is busy or broken: it answers {response.status_code}."
            raise Hiccup(what, int(wait) if wait.isdecimal() else 0)
        location = response.headers["Location"] if response.has_redirect_location else ""
        following = response.links.get("next", {}).get("url", "")
        return HttpReply(
            response.status_code,
            bytes(content),
            location and str(target.join(location)),
            following and str(target.join(following)),
        )

    def followed(self, reply: HttpReply, get: Callable[[str], HttpReply]) -> HttpReply:
        """The reply at the end of any redirects."""
        for _ in range(_MOST_REDIRECTS):
            reply = get(reply.location) if reply.location else reply
        return reply

    def decoded(self, reply: HttpReply, kind: type[T]) -> T:
        """The JSON of a reply."""
        host = self._site.host
        if reply.location or reply.content.lstrip().startswith(b"<"):
            raise InputError(
                f"{host} answered with a web page, such as its login page, and not with data. "
                "Check the address. If it is right, the site lets in only browsers, so use files."
            )
        return self.parsed(reply.content, kind)

    def parsed(self, text: bytes | str, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(text, type=kind, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(
                f"The grader does not understand what {self._site.host} answered: "
                f"{self.quoted(str(error))}. Use files."
            ) from None
        except msgspec.DecodeError:
            raise Hiccup(f"An answer from {self._site.host} was cut short.") from None


def _explained(error: httpx.RequestError, host: str) -> InputError:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if cause:
        return InputError(
            f"The certificate of {host} cannot be trusted, so nothing was sent there. If your "
            "institution signs its own, name its certificate's file in SSL_CERT_FILE."
        )
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return Hiccup(f"{host} cannot be reached. Check the address, and your network.")
    return Hiccup(f"The connection to {host} was lost, or its answer was cut short.")
