"""The failures that a user is told about."""

REPAIR = "Run `memdeck doctor --repair`, which saves what it can and keeps a copy of the file."


class MemdeckError(Exception):
    """Something was refused or failed: one line of cause and one of remedy."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy


class LockedError(MemdeckError):
    """Another process holds the store's write lock. Trying again may work."""


class OutdatedError(LockedError):
    """A hook has met a database that needs a migration, which it leaves to the job."""
