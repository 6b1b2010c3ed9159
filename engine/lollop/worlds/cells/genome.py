"""A multicellular creature's genes. Each of Chang's ten genes is a group of nine numbers."""

from lollop.worlds.genes import Genes

FIELDS = ("type", "weight", "stop", "divisions", "angle", "distance", "child", "relax", "pressure")
TYPE, WEIGHT, STOP, DIVISIONS, ANGLE, DISTANCE, CHILD, RELAX, PRESSURE = range(len(FIELDS))
GENE_COUNT, GENE_SIZE = 10, len(FIELDS)

GENES = Genes("cells", {f"gene{number}": FIELDS for number in range(GENE_COUNT)})
