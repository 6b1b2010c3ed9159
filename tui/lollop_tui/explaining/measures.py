"""The titles and explanations of the measures that a chart can show."""

import re

from lollop.text import printable

DIVERSITY = "dissimilarity"  # of the measures of diversity, the one that moves in every world

_TITLES = {
    DIVERSITY: "Diversity",
    "genotype_richness": "Diversity: distinct genomes",
    "phenotype_richness": "Diversity: distinct fitnesses",
    "behaviour_richness": "Diversity: distinct gaits",
    "mrca_generation": "Birth of the common ancestor",
    "beneficial": "Mutations: the share that helped",
    "stagnation": "Generations without a gain",
    "living": "Population",
    "mean_depth": "Generations since the founders",
}
_CLASSES = {"genotype": "genomes", "phenotype": "values of fitness", "behaviour": "gaits"}
_EFFECTS = {"beneficial": "fitter than", "neutral": "as fit as", "detrimental": "less fit than"}
_EFFECT = f"(?P<effect>{'|'.join(_EFFECTS)})"

# The first pattern that matches explains a measure. Each text follows "The chart shows".
_MEANINGS = {
    DIVERSITY: "how much two living creatures' genomes differ, on average",
    "fitness": "the best and the mean fitness",
    "similarity": "how alike two living creatures' genomes are on average, from 0 to 1",
    "compared": "how many genomes were compared to measure diversity",
    "mrca_generation": "when the most recent common ancestor of all the living was born",
    "stagnation": "how many generations have passed since the last record",
    "inferiority": "how far the average creature's fitness is behind the best",
    "living": "how many swimmers are alive",
    "food": "how many pieces of food lie uneaten",
    "species": "how many species, or groups of close relatives, are alive",
    "mean_depth": "how many generations lie between the living and the founders, on average",
    "time": "how many seconds have passed in the pond",
    "(?P<name>births|deaths)": "how many {name} there were in the epoch",
    "added": "how many of the births were founders, clones or newcomers",
    "deaths_(?P<name>.+)": "how many of the deaths had the cause '{name}'",
    "energy_in_(?P<name>.+)": "the units of energy that are now in {name}",
    "energy_(?P<name>.+)": "the units of energy {name} since the start",
    "food_factor": "the multiple of the usual rate at which food appears",
    "null_(?P<name>.+)": "the {name} to expect if parents were chosen by chance",
    "(?P<classes>genotype|phenotype|behaviour)_richness": "how many different {classes} are alive",
    "(?P<classes>genotype|phenotype|behaviour)_.+": (
        "how varied the {classes} of the living are, from 0 if all are equal to 1 if all differ"
    ),
    _EFFECT: "the share of children that are {effect} their parent",
    f"(?P<name>.+)_{_EFFECT}": "how many {name} mutations were in a child {effect} its parent",
    "(?P<name>best|mean)_jittered_fitness": (
        "the {name} fitness in trials with small random changes, which is what selection sees"
    ),
    "(?P<name>best|mean|median|worst)_fitness": "the {name} fitness among the living",
    "best_(?P<name>.+)": "the trait '{name}' of the fittest creature",
    "mean_(?P<name>.+)": "the average of '{name}' among the living",
    "max_(?P<name>.+)": "the highest value of '{name}' among the living",
    "(?P<name>.+)_share": "the share of the living whose gait is called {name}",
    "(?P<name>ok|not_viable|out_of_bounds|too_large|diverged)_count": (
        "how many of the living ended their trial as '{name}'"
    ),
    "undefined_fitness_count": "for how many children the formula had no value, as in 1/0",
    "(?P<name>.+)_count": "how many {name} mutations there were",
    "(?P<name>.*)": "the measure '{name}', which the manual defines",
}


def measure_title(measure: str) -> str:
    return _TITLES.get(measure) or _as_words(measure).replace("[", "(").capitalize()


def measure_meaning(measure: str) -> str:
    """One sentence on what a chart of this measure shows."""
    return f"The chart shows {measure_phrase(measure)}."


def measure_phrase(measure: str) -> str:
    matches = ((re.fullmatch(pattern, measure, re.DOTALL), t) for pattern, t in _MEANINGS.items())
    parts, text = next((match.groupdict(), text) for match, text in matches if match)
    words = {part: (_CLASSES | _EFFECTS).get(name, _as_words(name)) for part, name in parts.items()}
    return text.format(**words)


def _as_words(name: str) -> str:
    return printable(name).replace("_", " ")
