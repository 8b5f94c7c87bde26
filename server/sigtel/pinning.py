"""Finds which frames of a hash-chained scheme lead to a head that is known to be genuine."""

from collections.abc import Collection, Iterable

from sigtel.frame import Frame
from sigtel.scheme import Link
from sigtel.schemes import all_schemes
from sigtel.sequence import Received


def needs_head(received: Received) -> bool:
    scheme = all_schemes().get(received.scheme) if isinstance(received, Frame) else None
    return scheme is not None and scheme.head_only


def link_of(received: Received) -> Link | None:
    if isinstance(received, Frame) and needs_head(received):
        return all_schemes()[received.scheme].link(received)
    return None


def pinned_by(heads: Collection[bytes], received: Iterable[Received]) -> set[bytes]:
    """The heads, and every hash that the frames chain back to from them."""
    previous = {link.head: link.previous for item in received if (link := link_of(item))}
    pinned: set[bytes] = set()
    for head in heads:
        while head not in pinned:
            pinned.add(head)
            head = previous.get(head, head)
    return pinned
