"""The error that callers can show to users."""


class OrdersError(ValueError):
    """Something the user can mend. The message is one line that names the cause and the remedy."""
