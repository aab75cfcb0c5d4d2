"""See which rows each scikit-learn model really saw."""

__version__ = "0.1.0"
