"""Holds the checks of `memory doctor`. They mend nothing, and each finding names its remedy."""
