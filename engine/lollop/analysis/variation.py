"""Genetic variation: mean edit distance between genomes, after the thesis's section 3.2."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from lollop.numerics.arrays import Floats
from lollop.numerics.streams import Stream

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
    genomes = [genomes[row] for row in shuffled[:MAX_COMPARED].tolist()]
    mean_length = sum(map(len, genomes)) / token_bytes / len(genomes)
    copies = Counter(genomes[: max(2, math.floor(MAX_COMPARED_TOKENS / max(mean_length, 1.0)))])
    compared = copies.total()
    if len(copies) < 2:
        return Variation(1.0, 0.0, compared)

    from lollop.analysis import edit_distances  # so that readers need no numba

    distinct = list(copies)
    if token_bytes == 1:
        distance = edit_distances.between_all(distinct, threads)
    else:
        texts = edit_distances.as_texts(distinct, token_bytes)
        distance = cdist(texts, texts, scorer=Levenshtein.distance, dtype=np.int32, workers=threads)
    lengths = np.fromiter(map(len, distinct), np.int64) // token_bytes
    weights = np.fromiter(copies.values(), np.float64)
    similar, dissimilar = edit_distances.normalised_sums(distance, lengths, weights, threads)
    pairs = compared * (compared - 1)
    return Variation((similar - compared) / pairs, dissimilar / pairs, compared)


def similarity_to(
    reference: bytes, others: Sequence[bytes], token_bytes: int
) -> tuple[Floats, Floats]:
    """Returns the similarity and the dissimilarity of each of `others` to `reference`."""
    first, *texts = (
        np.frombuffer(each, f"V{token_bytes}").tolist() for each in (reference, *others)
    )
    distance = cdist([first], texts, scorer=Levenshtein.distance, dtype=np.int32)[0]
    lengths = np.array([len(text) for text in texts])
    longer, shorter = np.maximum(lengths, len(first)), np.minimum(lengths, len(first))
    similarity = np.where(distance == 0, 1.0, (longer - distance) / np.maximum(shorter, 1))
    return similarity, distance / np.maximum(longer, 1)
