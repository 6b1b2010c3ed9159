"""Fits the weights that tell the gaits on land apart, and tests the labels on another sample.

python -m benchmarks.gait_weights
"""

from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from lollop.numerics.arrays import Floats, Records
from lollop.worlds.gaits import descriptors
from lollop.worlds.gaits.descriptors import GAIT_TRAITS, Gait, gait_name

LAND_GAITS = (Gait.CRAWL, Gait.WALK, Gait.HOP, Gait.ROLL)


def labelled(sample: str) -> Records:
    """Returns the rows of gait-labels.csv that are for "training" or for "test"."""
    path = Path(__file__).with_name("gait-labels.csv")
    rows = np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")
    chosen: Records = rows[rows["sample"] == sample]
    return chosen


def fit() -> Floats:
    """A multinomial logistic regression, with a ridge penalty on the standardised weights."""
    rows, names = labelled("training"), [gait.label for gait in LAND_GAITS]
    travels = np.isin(descriptors.classify(rows), LAND_GAITS)
    rows = rows[travels & np.isin(rows["model_labelled"], names)]
    features, is_label = descriptors.land_features(rows), rows["model_labelled"][:, None] == names

    def loss(flat: Floats) -> float:
        weights = flat.reshape(len(names), -1)
        penalty = ((weights * features.std(axis=0)) ** 2).sum() / 2
        return float(penalty - log_softmax(features @ weights.T, axis=1)[is_label].sum())

    found = minimize(loss, np.zeros(len(names) * features.shape[1])).x.reshape(len(names), -1)
    return np.asarray(found - found[0]).round(2)  # only differences count, so crawling's can be 0


if __name__ == "__main__":
    for gait, weights in zip(LAND_GAITS, fit().tolist(), strict=True):
        print(f"Gait.{gait.name}: {tuple(weights)},")
    test = labelled("test")
    recorded = np.column_stack([*(test[t.name] for t in GAIT_TRAITS[:-1]), np.zeros(len(test))])
    for rules, labels in enumerate(
        (descriptors.classify_by_first_rules(recorded), descriptors.classify(test)), 1
    ):
        agreed = (np.array(list(map(gait_name, labels))) == test["model_labelled"]).sum()
        print(f"gait_rules = {rules} agrees on {agreed} of {len(test)}")
