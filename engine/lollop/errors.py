"""Errors whose message is meant for the user: it names the cause and the remedy."""


class LollopError(Exception):
    """The base of every error that lollop raises on purpose."""


class InputError(LollopError):
    """Settings, a formula, a genome or a name that cannot be used."""


class SettingError(InputError):
    """Settings that are wrong, alone or together. The loader adds where `keys` were given."""

    def __init__(self, message: str, *keys: str, row: int | None = None) -> None:
        """`row` counts from 0 the lines of the first key's value."""
        super().__init__(message)
        self.keys, self.row = keys, row


class ForeignFileError(LollopError):
    """A file that lollop did not write, or not of the kind that was needed."""


class TooNewError(LollopError):
    """A file from a later version of lollop."""


class DamagedFileError(LollopError):
    """A file that lollop wrote, and that was cut short or changed since."""


class RunInUseError(LollopError):
    """Another engine is writing the run."""


class SaveError(LollopError):
    """The disk refused a write."""


class AlreadyExistsError(InputError):
    """Writing would replace a file."""


class UnreachableError(LollopError):
    """A run has no engine that takes commands from here."""
