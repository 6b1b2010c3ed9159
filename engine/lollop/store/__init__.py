"""The layout of run files and creature files, and writing them safely. Readers use `reading`."""
