"""Genetic variation: mean edit distance between genomes, after the thesis's section 3.2."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from lollop.numerics.arrays import Floats
from lollop.numerics.streams import Stream, stream_keys

# Above either limit a random sample is compared. The cost is the square of all their tokens;
# 500 genomes of 60 tokens reach it, which the thesis's do not.
MOST_COMPARED, MOST_TOKENS = 1000, 30_000


class Variation(NamedTuple):
    similarity: float
    dissimilarity: float
    compared: int  # how many individuals these are means over


def variation(
    genomes: Sequence[bytes], token_bytes: int, stream: Stream, threads: int
) -> Variation:
    """Means over all pairs of individuals. Equal genomes, empty ones too, are wholly similar."""
    genomes = _shuffled(genomes, stream)[:MOST_COMPARED]
    mean_length = sum(map(len, genomes)) / token_bytes / len(genomes)
    copies = Counter(genomes[: max(2, math.floor(MOST_TOKENS / max(mean_length, 1.0)))])
    compared = copies.total()
    if len(copies) < 2:
        return Variation(1.0, 0.0, compared)

    texts = _as_text(list(copies), token_bytes)
    distance = cdist(texts, texts, scorer=Levenshtein.distance, dtype=np.int32, workers=threads)

    lengths = np.array([len(text) for text in texts], np.int32)
    longer, shorter = np.maximum.outer(lengths, lengths), np.minimum.outer(lengths, lengths)
    similarity = (longer - distance) / np.maximum(shorter, 1)
    np.fill_diagonal(similarity, 1.0)
    dissimilarity = distance / np.maximum(longer, 1)
    weights = np.array(list(copies.values()), np.float64)
    pairs = compared * (compared - 1)
    return Variation(
        float(weights @ similarity @ weights - compared) / pairs,
        float(weights @ dissimilarity @ weights) / pairs,
        compared,
    )


def against(one: bytes, others: Sequence[bytes], token_bytes: int) -> tuple[Floats, Floats]:
    """The similarity and the dissimilarity of each to the one."""
    first, *texts = _as_text([one, *others], token_bytes)
    distance = cdist([first], texts, scorer=Levenshtein.distance, dtype=np.int32)[0]
    lengths = np.array([len(text) for text in texts])
    longer, shorter = np.maximum(lengths, len(first)), np.minimum(lengths, len(first))
    similarity = np.where(distance == 0, 1.0, (longer - distance) / np.maximum(shorter, 1))
    return similarity, distance / np.maximum(longer, 1)


def _as_text(genomes: Sequence[bytes], token_bytes: int) -> list[str]:
    """rapidfuzz is fastest with text, and with characters below 256: the commonest get those."""
    if token_bytes == 1:
        return [genome.decode("latin-1") for genome in genomes]
    rows = np.frombuffer(b"".join(genomes), np.uint8).reshape(-1, token_bytes)
    # As numbers, which sort far faster. Two long tokens share one about once in 2⁵⁶ pairs.
    tokens = rows @ (stream_keys(0, "tokens", np.arange(token_bytes)) | np.uint64(1))
    _, kinds, counts = np.unique(tokens, return_inverse=True, return_counts=True)
    codes = np.argsort(np.argsort(-counts))[kinds].astype("<u4")
    text = codes.tobytes().decode("utf-32-le", "surrogatepass")
    ends = list(accumulate(len(genome) // token_bytes for genome in genomes))
    return [text[start:end] for start, end in pairwise([0, *ends])]


def _shuffled(genomes: Sequence[bytes], stream: Stream) -> list[bytes]:
    return [genomes[row] for row in np.argsort(stream.uniforms(len(genomes)), kind="stable")]
