"""The one exception that Descent Lab raises on purpose."""


class InputError(ValueError):
    """Something a user got wrong. The message names the cause and the way out."""
