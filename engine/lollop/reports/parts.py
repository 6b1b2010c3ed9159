"""What a report is made of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

Datum: TypeAlias = tuple[str, str, float | str, float]  # a group, a series, x and y


class Panel(Protocol):
    @property
    def title(self) -> str: ...

    def draw(self, axes: Any) -> dict[str, Any]:
        """Gives the entries of its legend."""

    def data(self) -> Iterator[Datum]: ...


@dataclass(frozen=True)
class Figure:
    name: str  # for its files
    caption: str
    panels: Sequence[Panel]


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    heading: Sequence[str]
    rows: Sequence[Sequence[float | str]]


@dataclass(frozen=True)
class Pictures:
    caption: str
    captioned: Sequence[tuple[str, bytes]]  # PNG


@dataclass(frozen=True)
class Listing:
    caption: str
    text: str
    folded: bool = False


Part: TypeAlias = Figure | Table | Pictures | Listing | str
