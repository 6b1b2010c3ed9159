"""What every world and every scheme must do. Each check raises AssertionError, as pytest likes."""

import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lollop import api
from lollop.errors import LollopError
from lollop.numerics.arrays import Keys
from lollop.numerics.streams import Stream, stream_keys
from lollop.playback.player import Player
from lollop.replay.subject import Subject
from lollop.settings.resolve import load_settings
from lollop.store.history import History
from lollop.store.reader import RunReader
from lollop.validation.verify import verify
from lollop.worlds.interface import World
from lollop.worlds.status import Status

SECONDS, POPULATION = 4.0, 16


def check_world(preset: str) -> None:
    """Of the world that this preset, or settings file, uses."""
    trial = Trial(preset)
    trial.check_batches()
    trial.check_genomes()
    trial.check_mangled_texts()
    trial.check_repeats()
    with tempfile.TemporaryDirectory() as folder:
        check_replays(trial.run(Path(folder) / "run.msgpack", 3).path)


def check_scheme(name: str, **settings: Any) -> None:
    """`settings` are its own, as in size=3."""
    changes = {"selection": {"scheme": name, **settings}, "descriptors": True}
    Trial("sticks", changes).check_repeats(generations=6)


class Trial:
    """A preset with short evaluations. An `example` helps where random genomes do little."""

    def __init__(
        self, preset: str, changes: dict[str, Any] | None = None, example: Path | None = None
    ) -> None:
        self.preset, self.example = preset, example
        self.changes = load_settings(preset).make_world().lasting(SECONDS) | (changes or {})
        self.settings = load_settings(preset, self.changes)

    def run(self, out: Path, generations: int, threads: int = 1) -> api.Run:
        size = {"seed": 3, "generations": generations, "population": POPULATION}
        return api.evolve(
            self.preset,
            settings=self.changes | size,
            start_from=self.example,
            out=out,
            threads=threads,
        )

    def assorted(self, count: int) -> tuple[World, list[bytes], Keys]:
        """Random genomes, a founder, the example, and children of all sorts of couples."""
        world, keys = self.settings.make_world(), stream_keys(5, "contract", np.arange(count))
        genomes = [
            world.founder(Stream(0)),
            *(world.random_genome(Stream(e)) for e in keys[1:].tolist()),
        ]
        if self.example:
            genomes[1] = Subject.from_file(self.example, None, None).genome
        couples = [[genomes[n % 3], genomes[n]][: 1 + n % 2] for n in range(count)]
        genomes += world.breed(couples, keys).genomes
        return world, genomes, stream_keys(5, "jitter", np.arange(len(genomes)))

    def check_repeats(self, generations: int = 2) -> None:
        with tempfile.TemporaryDirectory() as folder:
            whole = self.run(Path(folder) / "whole.msgpack", generations)
            cut = self.run(Path(folder) / "cut.msgpack", generations // 2, threads=2)
            resumed = api.resume(cut.path, generations=generations, threads=3)
            assert resumed.digest == whole.digest, "a resume or the thread count changes the run"
            assert np.isfinite(whole.statistics()["mean_fitness"]).all(), "fitness is not finite"
            assert not (problems := verify(whole.path, 4, 1).problems), problems

    def check_batches(self) -> None:
        world, genomes, keys = self.assorted(12)
        together = world.evaluate(genomes, keys, 2)
        assert set(together.clean.status.tolist()) <= set(Status), "a status is unknown"
        assert together.clean.traits.shape == (len(genomes), len(world.traits)), (
            "traits are missing"
        )
        assert np.isfinite([together.clean.traits, together.jittered.traits]).all(), (
            "a trait is not finite"
        )
        for row in reversed(range(len(genomes))):
            fresh = self.settings.make_world()  # which remembers nothing
            alone = fresh.evaluate([genomes[row]], keys[row : row + 1], 1)
            replays = [fresh.start(genomes[row], key).finish() for key in (None, int(keys[row]))]
            faults = ["batch mates change a result"] * 2 + ["a replay is not the evaluation"] * 2
            expected = [together.clean, together.jittered] * 2
            for own, batch, fault in zip(
                [alone.clean, alone.jittered, *replays], expected, faults, strict=True
            ):
                assert own.status[0] == batch.status[row], fault
                assert own.traits[0].tolist() == batch.traits[row].tolist(), fault

    def check_genomes(self) -> None:
        world, genomes, keys = self.assorted(12)
        for genome in genomes:
            text = world.to_text(genome)
            assert len(genome) % world.token_bytes == 0, "a genome is not whole tokens"
            assert Subject.from_text(text, "", self.preset).genome == genome, (
                "its text does not read back"
            )
            careless = "\ufeff" + text.upper().replace("\n", " \r\n")
            assert world.from_text(careless, "") == genome, (
                "text from another editor reads differently"
            )
        couples = list(zip(genomes, genomes[::-1], strict=True))
        children, mutations = world.breed(couples, keys)
        assert world.breed(couples[7:], keys[7:]).genomes == children[7:], (
            "a child depends on other births"
        )
        assert set(mutations.kinds.tolist()) <= set(range(len(world.mutation_kinds))), (
            "a mutation is unknown"
        )

    def check_mangled_texts(self, count: int = 100) -> None:
        world, genomes, keys = self.assorted(count)
        dice, read = random.Random(1), list[bytes]()
        for genome in genomes:
            words = world.to_text(genome).split(" ")
            words[dice.randrange(len(words))] = dice.choice([*words, "", "0", "-1", "1e400", "\n"])
            try:
                read.append(world.from_text(" ".join(words), "mine"))
            except LollopError as error:
                assert str(error).startswith("mine, line "), "a refusal does not name its line"
        assert len(read) < len(genomes), "no mangled text is refused"
        both: Sequence[bytes] = [
            *read,
            *world.breed([[each] for each in read], keys[: len(read)]).genomes,
            *genomes,
        ]
        assert np.isfinite(world.evaluate(both, None, 2).clean.traits).all(), (
            "a trait is not finite"
        )


def check_replays(run: Path) -> None:
    history, dice = History(RunReader(run)), random.Random(1)
    for individual in range(0, history.reader.born_by(history.last_generation()), 7):
        playback = Player(Subject.from_creature(history.creature(individual), run))
        first = playback.frame.handles
        for _ in range(5):
            playback.seek(dice.uniform(0, playback.duration))
        playback.outcome = None
        playback.seek(playback.duration)
        assert playback.matches_record, "scrubbing changes a replay"
        playback.seek(0)
        assert np.array_equal(playback.frame.handles, first), "a snapshot misses something"
