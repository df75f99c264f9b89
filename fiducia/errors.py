"""The error that users see."""

from importlib import import_module
from types import ModuleType


class FiduciaError(ValueError):
    """Something the user can mend. The message is one line that names the cause and the remedy."""


class NotFoundError(FiduciaError):
    """The model doesn't know a dish or restaurant; `suggestions` holds the nearest names or ids that it does."""

    def __init__(self, message: str, suggestions: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.suggestions = suggestions


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with one of Fiducia's extras."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise FiduciaError(
            f'This needs {module}, which is not installed. In Fiducia\'s source folder, run: pip install ".[{extra}]"'
        ) from error
