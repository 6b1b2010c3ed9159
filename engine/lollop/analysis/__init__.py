"""Measures of a population, and tables of a run. None of it changes a run."""
