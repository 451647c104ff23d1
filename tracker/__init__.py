"""A nightly performance-regression tracker for deep learning."""

__version__ = "0.1.0"
