"""The `doctor` command, which checks this machine's processor, folders and optional libraries."""

import importlib.metadata
import importlib.util
import os
import platform
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from lollop.plugins import how_to_install
from lollop_tui.cli.options import json_option
from lollop_tui.cli.output import print_json, print_table

EXTRAS = {
    "video": ("av", "MP4 films"),
    "cluster": ("distributed", "experiments on Dask"),
    "gym": ("gymnasium", "Gymnasium environments"),
}
# This runs in a separate process, because a bad driver may crash it.
_TRY_OPENGL = "import sys, lollop_viewer.offscreen as s; sys.exit(not s.with_opengl())"


class Diagnosis(NamedTuple):
    topic: str
    state: str
    remedy: str = ""


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Say what this machine offers, and how to get what it lacks."""
    diagnoses = [*_engine(), *_folders(), *_pictures(), *_extras()]
    if as_json:
        print_json({topic: {"state": state, "remedy": fix} for topic, state, fix in diagnoses})
        return
    rows = []
    for topic, state, remedy in diagnoses:
        rows.append(("!" if remedy else "", topic, state))
        if remedy:
            rows.append(("", "", f"→ {remedy}"))
    print_table(rows)


def _engine() -> Iterator[Diagnosis]:
    from lollop.numerics.kernel_cache import cpu_features
    from lollop.numerics.lanes import native_width
    from lollop.numerics.threads import thread_count

    versions = [f"{name} {importlib.metadata.version(name)}" for name in ("lollop", "numba")]
    yield Diagnosis("versions", ", ".join([*versions, f"Python {platform.python_version()}"]))
    features = cpu_features().split(",")
    kind = next((name for name in ("avx512f", "avx2", "neon") if f"+{name}" in features), None)
    if platform.machine() in ("arm64", "aarch64") and "-neon" not in features:
        kind = "neon"  # every 64-bit ARM has it, but LLVM lists no features on Apple's
    slow = (
        "Without AVX2 it is many times slower. Unset NUMBA_CPU_FEATURES, or use a newer processor."
    )
    yield Diagnosis("vectors", f"{native_width()} lanes, {kind or 'plain'}", "" if kind else slow)
    threads, cores = thread_count(), os.cpu_count() or 1
    fewer = "This job may use only some cores. Ask for more, or set LOLLOP_THREADS."
    if os.environ.get("LOLLOP_THREADS", "").strip():
        fewer = "LOLLOP_THREADS limits it. Unset that to use more."
    yield Diagnosis("threads", f"{threads} of {cores} cores", fewer if threads < cores else "")


def _folders() -> Iterator[Diagnosis]:
    from lollop.numerics.kernel_cache import cache_root
    from lollop.reading import saves_folder

    cache = cache_root()
    size = sum(path.stat().st_size for path in cache.rglob("*.nbc")) / 1e6
    remedy = "It cannot be written, so every start compiles. Set LOLLOP_CACHE to another folder."
    yield Diagnosis("cache", f"{cache}, {size:.0f} MB", "" if _writable(cache) else remedy)
    remedy = "It cannot be written. Set LOLLOP_SAVES to another folder."
    yield Diagnosis("saves", str(saves_folder()), "" if _writable(saves_folder()) else remedy)


def _writable(folder: Path) -> bool:
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    return existing.is_dir() and os.access(existing, os.W_OK)


def _pictures() -> Iterator[Diagnosis]:
    from lollop_viewer.display import has_display

    remedy = (
        "Replays play in the terminal. For a window, on your own computer: lollop view HOST:RUN"
    )
    yield Diagnosis("display", "yes") if has_display() else Diagnosis("display", "none", remedy)
    command = [sys.executable, "-P", "-c", _TRY_OPENGL]
    result = subprocess.run(command, capture_output=True, check=False)
    remedy = "Films are plainer. On Debian or Ubuntu: apt install libgl1 libegl1 libgl1-mesa-dri"
    yield Diagnosis("OpenGL", "none", remedy) if result.returncode else Diagnosis("OpenGL", "yes")


def _extras() -> Iterator[Diagnosis]:
    for extra, (module, purpose) in EXTRAS.items():
        if importlib.util.find_spec(module):
            yield Diagnosis(extra, "installed")
        else:
            yield Diagnosis(extra, "not installed", f"For {purpose}. {how_to_install(extra)}")
