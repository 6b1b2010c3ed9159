"""A report's parts as one web page that needs nothing else, and as separate files."""

import base64
import html
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lollop.analysis.tables import to_csv
from lollop.reports.figures import drawn_for_page
from lollop.reports.parts import Figure, Listing, Part, Pictures, Table
from lollop.text import printable

FOLDED_ROWS = 24  # a longer table is shown on a click
_NUMBER = ' class="number"'


def as_csv(part: Figure | Table) -> Iterator[bytes]:
    heading, rows = ["panel", "group", "series", "x", "y"], list[Any]()
    if isinstance(part, Table):
        heading, rows = [name or "name" for name in part.heading], list(part.rows)
    else:
        rows = [(panel.title, *datum) for panel in part.panels for datum in panel.data()]
    table = np.array(rows, object).reshape(-1, len(heading))
    return to_csv([dict(zip(heading, table.T, strict=True))])


def page(title: str, sections: Iterable[tuple[str, list[Part]]]) -> bytes:
    filled = [(name, parts) for name, parts in sections if parts]
    links = " ".join(f'<a href="#s{n}">{_text(name)}</a>' for n, (name, _) in enumerate(filled))
    body = [
        f'<section id="s{number}"><h2>{_text(name)}</h2>\n'
        + "\n".join(map(_html, parts))
        + "</section>"
        for number, (name, parts) in enumerate(filled)
    ]
    head = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{_text(title)}</title><style>{Path(__file__).with_name('page.css').read_text()}</style>"
    )
    credit = (
        "<footer>Made by lollop. Numbers in brackets are those of figures in Jason M. Stredwick, "
        "<i>Evolutionary Dynamics of 3D Digital Constructs</i> (2005).</footer></html>\n"
    )
    return "\n".join([head, f"<h1>{_text(title)}</h1><nav>{links}</nav>", *body, credit]).encode(
        errors="replace"
    )


def _text(words: object) -> str:
    return html.escape(printable(str(words)))


def _image(description: str, picture: bytes, media_type: str = "image/png") -> str:
    source = f"data:{media_type};base64,{base64.b64encode(picture).decode()}"
    return f'<img alt="{_text(description)}" src="{source}">'


def _cell(value: float | str) -> str:
    if isinstance(value, str):
        return f"<td>{_text(value)}</td>"
    if math.isnan(value):
        return f"<td{_NUMBER}></td>"
    whole = value == int(value) or abs(value) >= 100
    return f"<td{_NUMBER}>{value:{'.0f' if whole else '.3g'}}</td>"


def _html(part: Part) -> str:
    match part:
        case Figure(_, caption, panels):
            narrow = ' class="narrow"' * (len(panels) == 1)
            image = _image(caption, *drawn_for_page(part))
            return f"<figure{narrow}>{image}<figcaption>{_text(caption)}</figcaption></figure>"
        case Pictures(caption, pictures):
            inner = "".join(f"<h3>{_text(name)}</h3>{_image(name, png)}" for name, png in pictures)
            return f"<figure>{inner}<figcaption>{_text(caption)}</figcaption></figure>"
        case Table(_, caption, heading, rows):
            numeric = [
                bool(rows) and not isinstance(value, str)
                for value in (rows[0] if rows else heading)
            ]
            names = "".join(
                f"<th{_NUMBER * right}>{_text(name)}</th>"
                for name, right in zip(heading, numeric, strict=True)
            )
            lines = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
            return _foldable(
                caption, f"<table><tr>{names}</tr>{lines}</table>", len(rows) > FOLDED_ROWS
            )
        case Listing(caption, text, folded):
            return _foldable(
                caption, "<pre>" + "\n".join(map(_text, text.splitlines())) + "</pre>", folded
            )
    return f"<p>{_text(part)}</p>"


def _foldable(caption: str, content: str, folded: bool) -> str:
    summary = f"<summary>{_text(caption)}</summary>"
    return f"<details{' open' * (not folded)}>{summary}<div>{content}</div></details>"
