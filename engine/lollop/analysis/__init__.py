"""Measures of populations and their ancestry, and statistics. None of this affects evolution."""
