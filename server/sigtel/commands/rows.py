"""`sigtel rows`, which a scheme defines."""

from sigtel.schemes.mum_hors.capacity import rows

command = rows
