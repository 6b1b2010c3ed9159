"""Everything that lives in a terminal."""
