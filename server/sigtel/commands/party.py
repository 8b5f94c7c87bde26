"""`sigtel party`, which a scheme defines."""

from sigtel.schemes.esem.command import party

command = party
