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

# Above either limit a random sample is compared, since the cost grows with the square of the total
# number of tokens. 500 genomes of 60 tokens reach the limit; the thesis's populations do not.
MAX_COMPARED, MAX_COMPARED_TOKENS = 1000, 30_000


class Variation(NamedTuple):
    similarity: float
    dissimilarity: float
    compared: int  # how many individuals these are means over


def variation(
    genomes: Sequence[bytes], token_bytes: int, stream: Stream, threads: int
) -> Variation:
    """Returns means over all pairs. Equal genomes, even empty ones, have a similarity of 1."""
    shuffled = np.argsort(stream.uniforms(len(genomes)), kind="stable")
    genomes = [genomes[row] for row in shuffled[:MAX_COMPARED]]
    mean_length = sum(map(len, genomes)) / token_bytes / len(genomes)
    copies = Counter(genomes[: max(2, math.floor(MAX_COMPARED_TOKENS / max(mean_length, 1.0)))])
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
    mean_similarity = float(weights @ similarity @ weights - compared) / pairs
    return Variation(mean_similarity, float(weights @ dissimilarity @ weights) / pairs, compared)


def similarity_to(
    reference: bytes, others: Sequence[bytes], token_bytes: int
) -> tuple[Floats, Floats]:
    """Returns the similarity and the dissimilarity of each of `others` to `reference`."""
    first, *texts = _as_text([reference, *others], token_bytes)
    distance = cdist([first], texts, scorer=Levenshtein.distance, dtype=np.int32)[0]
    lengths = np.array([len(text) for text in texts])
    longer, shorter = np.maximum(lengths, len(first)), np.minimum(lengths, len(first))
    similarity = np.where(distance == 0, 1.0, (longer - distance) / np.maximum(shorter, 1))
    return similarity, distance / np.maximum(longer, 1)


def _as_text(genomes: Sequence[bytes], token_bytes: int) -> list[str]:
    """Turns each token into a character. Common ones get low codes, which rapidfuzz is fast on."""
    if token_bytes == 1:
        return [genome.decode("latin-1") for genome in genomes]
    rows = np.frombuffer(b"".join(genomes), np.uint8).reshape(-1, token_bytes)
    # Tokens are hashed, as numbers sort far faster. Two collide about once in 2⁵⁶ pairs.
    tokens = rows @ (stream_keys(0, "tokens", np.arange(token_bytes)) | np.uint64(1))
    _, kinds, counts = np.unique(tokens, return_inverse=True, return_counts=True)
    codes = np.argsort(np.argsort(-counts))[kinds].astype("<u4")
    text = codes.tobytes().decode("utf-32-le", "surrogatepass")
    ends = list(accumulate(len(genome) // token_bytes for genome in genomes))
    return [text[start:end] for start, end in pairwise([0, *ends])]
