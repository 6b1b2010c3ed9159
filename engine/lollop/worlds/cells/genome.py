"""A multicellular creature's genes: Michael Chang's ten for the body, then any for a brain.

Each cell carries one of the ten, which says what the cell is and what column of cells it grows:

    type        structure, nerve, muscle or sensor
    weight      the strength and sign of the signal that the cell sends when it fires
    stop        whether the cell grows no daughters
    divisions   how many daughters it grows
    angle, distance, child   the column's direction, its spacing, and the daughters' gene
    relax       how long a muscle takes to relax
    pressure    whether a sensor feels pressure instead of light

A brain has two genes for its rhythm, and a group of genes for each pair of its nerves:

    frequency   of the rhythm
    alternate   whether the right side is half a beat behind the left
    along, across   where in the body the pair lies
    bias        a nerve's activity without input
    rhythm, phase   the weight of the rhythm, and how far ahead of it the nerve is
    light       the weight of the mean of both sides' sensors
    contrast    the weight of its own side's sensors less the other side's
    source, weight   the nerve that its synapse comes from, and the synapse's weight

The bias and the four weights are 0 at a gene of 0.5, and negative below that.
"""

from lollop.worlds.genes import Genes

FIELDS = ("type", "weight", "stop", "divisions", "angle", "distance", "child", "relax", "pressure")
TYPE, WEIGHT, STOP, DIVISIONS, ANGLE, DISTANCE, CHILD, RELAX, PRESSURE = range(len(FIELDS))
GENE_COUNT, GENE_SIZE = 10, len(FIELDS)
BODY_SIZE = GENE_COUNT * GENE_SIZE

BRAIN_FIELDS = ("frequency", "alternate")
FREQUENCY, ALTERNATE, FIRST_PAIR = range(BODY_SIZE, BODY_SIZE + 3)  # places in the genome
PAIR_FIELDS = (
    "along",
    "across",
    "bias",
    "rhythm",
    "phase",
    "light",
    "contrast",
    "source",
    "weight",
)
ALONG, ACROSS, BIAS, RHYTHM, PHASE, LIGHT, CONTRAST, SOURCE, SYNAPSE = range(len(PAIR_FIELDS))
PAIR_SIZE = len(PAIR_FIELDS)

_BODY = {f"gene{number}": FIELDS for number in range(GENE_COUNT)}
BODY_GENES = Genes("cells", _BODY)


def _brain_groups(pairs: int) -> dict[str, tuple[str, ...]]:
    return {"brain": BRAIN_FIELDS} | {f"pair{number}": PAIR_FIELDS for number in range(pairs)}


def brain_genes(pairs: int) -> Genes:
    """Returns the layout of the part of a genome that follows the body's genes."""
    return Genes("cells", _brain_groups(pairs))


def all_genes(pairs: int) -> Genes:
    """Returns the layout of a whole genome, whose brain has this many pairs of nerves, if any."""
    return Genes("cells", _BODY | _brain_groups(pairs)) if pairs else BODY_GENES
