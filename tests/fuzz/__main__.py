"""A long search, outside CI.

uv run --with atheris python -m tests.fuzz READER -max_total_time=600
"""

import sys

import atheris

with atheris.instrument_imports(include=["lollop"], exclude=["lollop.worlds", "lollop.numerics"]):
    from tests.fuzz import readers

reader = getattr(readers, sys.argv.pop(1))
atheris.Setup(
    [*sys.argv, "-timeout=20", "-rss_limit_mb=2000", "-max_len=20"],
    lambda data: readers.attempt(reader, data),
)
atheris.Fuzz()
