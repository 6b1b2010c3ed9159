"""A multicellular creature's ten genes, after Michael Chang (see docs/cells.md).

Each cell carries one gene, which says what the cell is and what column of daughter cells it grows:

    type        structure, nerve, muscle or sensor
    weight      the strength and sign of the signal that the cell sends when it fires
    stop        whether the cell grows no daughters
    divisions   how many daughters it grows
    angle, distance, child   the column's direction, its spacing, and the daughters' gene
    relax       how long a muscle takes to relax
    pressure    whether a sensor feels pressure instead of light
"""

from lollop.worlds.genes import Genes

FIELDS = ("type", "weight", "stop", "divisions", "angle", "distance", "child", "relax", "pressure")
TYPE, WEIGHT, STOP, DIVISIONS, ANGLE, DISTANCE, CHILD, RELAX, PRESSURE = range(len(FIELDS))
GENE_COUNT, GENE_SIZE = 10, len(FIELDS)

GENES = Genes("cells", {f"gene{number}": FIELDS for number in range(GENE_COUNT)})
