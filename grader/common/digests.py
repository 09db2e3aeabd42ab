"""Short names that tell one file, or one value, from another."""

import hashlib
from collections.abc import Mapping


def sha256(data: bytes) -> str:
    """The digest by which a file is known."""
    return hashlib.sha256(data).hexdigest()


def hashes(files: Mapping[str, bytes]) -> dict[str, str]:
    """The SHA-256 of each file."""
    return {name: sha256(files[name]) for name in sorted(files)}


def short_hash(*parts: bytes, length: int = 8) -> str:
    """A few characters that tell one version of something from another."""
    return sha256(b"".join(parts))[:length]


def digest_of(*values: object) -> str:
    """The same, for plain values. Folders store these, so the result must never change.

    >>> digest_of("1a", 2.0)
    'b0072b6a'
    """
    return short_hash(ascii(values).encode("ascii"))
