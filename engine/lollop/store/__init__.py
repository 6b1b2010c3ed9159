"""The run file and the creature file. Importing this package imports no numpy."""
