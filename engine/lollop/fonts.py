"""Finds installed fonts that can draw a text, for figures and films."""

import functools
import logging
import re
from pathlib import Path
from typing import NamedTuple


class Font(NamedTuple):
    path: str
    family: str
    characters: frozenset[str]  # those of the text that this font should draw


def _system_fonts() -> list[str]:
    """Returns paths, regular faces first. matplotlib's cache would miss a newly installed font."""
    from matplotlib.font_manager import findSystemFonts

    def preference(path: str) -> tuple[bool, bool, int, str]:
        name = Path(path).name.lower()
        styled = bool(re.search("bold|italic|oblique|light|thin|black", name))
        return styled, "sans" not in name, len(name), path

    return sorted(findSystemFonts(), key=preference)


def fonts_for(text: str) -> list[Font]:
    """Returns matplotlib's DejaVu Sans, then installed fonts for the characters that it lacks."""
    return _fonts_for(frozenset(text) - {"\n"})


@functools.lru_cache(maxsize=256)
def _fonts_for(characters: frozenset[str]) -> list[Font]:
    import matplotlib

    fonts = [_font(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf", characters)]
    wanted = characters - fonts[0].characters
    for path in _system_fonts() if wanted else ():
        if wanted and (font := _font(path, wanted)).characters:
            fonts.append(font)
            wanted -= font.characters
    return fonts


def _font(path: str, wanted: frozenset[str]) -> Font:
    from matplotlib.ft2font import FaceFlags, FT2Font

    try:
        face = FT2Font(path)
    except (OSError, RuntimeError):  # unreadable, or not a font
        return Font(path, "", frozenset())
    # Emoji fonts hold coloured bitmaps, and macOS's LastResort has a box for every character.
    usable = face.scalable and not face.face_flags & FaceFlags.COLOR
    usable &= "lastresort" not in face.family_name.lower().replace(" ", "")
    covered = (char for char in wanted if usable and face.get_char_index(ord(char)))
    return Font(path, face.family_name, frozenset(covered))


def missing_characters(text: str) -> str:
    """Returns the characters that no installed font has, once each."""
    covered = {"\n"}.union(*(font.characters for font in fonts_for(text)))
    return "".join(char for char in dict.fromkeys(text) if char not in covered)


def escape_missing(text: str) -> str:
    """Spells out the characters that no font has, since empty boxes would all look alike."""
    if missing := missing_characters(text):
        _warn_once(missing)
    return text.translate({ord(char): ascii(char)[1:-1] for char in missing})


@functools.cache
def _warn_once(missing: str) -> None:
    logging.getLogger("lollop").warning(
        f"No installed font has {missing}, so pictures show {ascii(missing)[1:-1]} instead. "
        "Install a font for that script, such as one of the Noto family."
    )
