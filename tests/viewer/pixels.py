"""Finding things in pictures by their colours."""

import numpy as np


def gold(picture):
    """(n, 2): x and y of the pixels that show a spring creature's points."""
    red, green, blue = np.asarray(picture.convert("RGB")).astype(int).transpose(2, 0, 1)
    return np.argwhere((red > 150) & (green > 0.78 * red) & (blue < 0.55 * red))[:, ::-1]


def count(picture, color):
    gaps = np.abs(np.asarray(picture.convert("RGB")) - 255 * np.array(color[:3]))
    return int((gaps.max(axis=2) < 12).sum())


def difference(first, second):
    """The share of pixels that differ to the eye."""
    gaps = np.abs(np.asarray(first.convert("RGB")).astype(int) - np.asarray(second.convert("RGB")))
    return (gaps.max(axis=2) > 24).mean()
