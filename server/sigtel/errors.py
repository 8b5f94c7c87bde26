"""Errors whose message is meant for the user."""


class SigtelError(Exception):
    """A wrong call or an unusable input. The command line prints it as one line and exits 2."""


class NewerVersionError(SigtelError):
    """The input was written in a format that this release does not know yet."""

    def __init__(self, what: object, version: int | str, supported: int | str) -> None:
        super().__init__(
            f"{what} has format version {version}, but this sigtel reads version {supported}; "
            "upgrade sigtel"
        )


class StorageError(SigtelError):
    """The database failed. Nothing was acknowledged, and the same input can be sent again."""
