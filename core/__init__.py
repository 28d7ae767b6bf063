"""Descent Lab's engine: exact, fast linear classifiers, and what explains them."""

from .data.dataset import Dataset
from .errors import InputError

__all__ = ["Dataset", "InputError"]
