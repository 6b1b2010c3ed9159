"""The presets: a TOML file each, whose first line says what it is for."""

from pathlib import Path

from lollop.text import choose

DEFAULT_PRESET = "thesis"
_FOLDER = Path(__file__).parent


def preset_names() -> list[str]:
    """The first look and the thesis come first."""
    names = sorted(path.stem for path in _FOLDER.glob("*.toml"))
    return sorted(names, key=lambda name: not name.startswith(("quick", DEFAULT_PRESET)))


def preset_path(name: str) -> Path:
    return _FOLDER / f"{choose(name, preset_names(), 'preset')}.toml"


def preset_purpose(name: str) -> str:
    return preset_path(name).read_text("utf-8").partition("\n")[0].removeprefix("# ")
