"""Draws a sample of creatures, for a reader to label their gaits without seeing the rules' labels.

    python -m benchmarks.gaits FOLDER RUN:COUNT [RUN:COUNT ...]

It takes COUNT creatures at random from the fitter half of each run's last generation. FOLDER gets
a numbered picture of each. Standard output gets what was measured of them, as in
gait-labels.csv. docs/behaviour.md has the definitions to give to the reader.
"""

import csv
import random
import sys
from pathlib import Path

from benchmarks.gait_pictures import draw_creature
from lollop.numerics.ranks import best_first
from lollop.reading import SavedRun, open_subject
from lollop.worlds.gaits.descriptors import measure_records


def measured_names() -> list[str]:
    return [
        name for name in measure_records([]).dtype.names or () if name not in ("status", "gait")
    ]


def main(folder: Path, requests: list[str]) -> None:
    chance, sample = random.Random(1), []
    for request in requests:
        name, _, count = request.rpartition(":")
        run = SavedRun(Path(name))
        living = run.living()
        fitter = best_first(living.fitness, living.clean.ok)[: len(living.ids) // 2]
        ids = living.ids[fitter[living.clean.ok[fitter]]].tolist()
        sample += [(run, individual) for individual in chance.sample(ids, int(count))]
    chance.shuffle(sample)
    folder.mkdir()
    table, names = csv.writer(sys.stdout, lineterminator="\n"), measured_names()
    table.writerow(["number", "preset", "seed", "id", *names])
    for number, (run, individual) in enumerate(sample, 1):
        subject = open_subject(run.path, str(individual), None)
        draw_creature(subject, str(number), folder / f"{number:02}.png")
        (measured,) = measure_records([subject.start(False).film()])
        origin = run.info.preset, subject.settings.seed, individual
        table.writerow([number, *origin, *(f"{measured[name]:.4g}" for name in names)])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
