"""Fiducia: where a dish is best, what to order, what goes with it, and where a customer should order next."""

from typing import TYPE_CHECKING, Any

from fiducia.errors import FiduciaError, NotFoundError

if TYPE_CHECKING:
    from fiducia.model.model import Model, build, extract, load

__all__ = ["FiduciaError", "Model", "NotFoundError", "build", "extract", "load"]


def __getattr__(name: str) -> Any:
    """Import pandas only once it is needed, since the command line's queries do without it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from fiducia.model import model

    return getattr(model, name)
