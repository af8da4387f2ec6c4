"""The failures a user is expected to meet."""


class IsophoneError(Exception):
    """An expected failure. Its message names the cause and the remedy."""


class WarehouseBusyError(IsophoneError):
    """Another process holds the warehouse file."""

    def __init__(self, holder: str) -> None:
        super().__init__(f"{holder}. Close that connection, then run this again; nothing is lost.")
        self.holder = holder
