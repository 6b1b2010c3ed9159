"""The presets: a TOML file each, whose first line says what it is for."""

import importlib.util
from pathlib import Path

from lollop import plugins
from lollop.text import choose

DEFAULT_PRESET = "thesis"
_FOLDER = Path(__file__).parent


def _paths() -> dict[str, Path]:
    """An entry point in `lollop.presets` names a package, whose TOML files are presets too."""
    specs = map(importlib.util.find_spec, plugins.installed("presets").values())
    plugin_folders = [
        Path(folder) for spec in specs if spec for folder in spec.submodule_search_locations or ()
    ]
    return {
        path.stem: path for folder in (*plugin_folders, _FOLDER) for path in folder.glob("*.toml")
    }


def preset_names() -> list[str]:
    """Returns the names in order, with "quick" and the thesis's presets first."""
    return sorted(_paths(), key=lambda name: (not name.startswith(("quick", DEFAULT_PRESET)), name))


def preset_path(name: str) -> Path:
    paths = _paths()
    return paths[choose(name, paths, "preset")]


def preset_purpose(name: str) -> str:
    return preset_path(name).read_text("utf-8").partition("\n")[0].removeprefix("# ")
