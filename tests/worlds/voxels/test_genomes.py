"""Development, text, breeding and knockouts, in both encodings."""

import numpy as np
import pytest

from lollop.errors import DamagedFileError, InputError
from lollop.numerics.streams import Stream, stream_keys
from lollop.settings.resolve import load_settings
from lollop.worlds.status import Status
from lollop.worlds.voxels import genome as genes
from lollop.worlds.voxels.development import develop
from tests.reference import voxels as reference

both_encodings = pytest.mark.parametrize("encoding", genes.ENCODINGS)


def world_with(changes):
    return load_settings("voxels", {"physics.seconds": 3} | changes).make_world()


WORLD = world_with({})


def descendants(world, generations, count=8):
    """The last genomes of a population that breeds without selection, and the kinds it used."""
    genomes, kinds = [world.founder(Stream(key)) for key in range(count)], set()
    for generation in range(generations):
        couples = [[genomes[n], genomes[n - 1]][: 1 + n % 2] for n in range(count)]
        genomes, mutations = world.breed(couples, stream_keys(generation, "", np.arange(count)))
        kinds |= {world.mutation_kinds[kind] for kind in mutations.kinds}
        tokens = np.repeat(list(map(len, genomes)), mutations.counts) // world.token_bytes
        assert (mutations.places < tokens).all()
    return genomes, kinds


@pytest.mark.parametrize("lattice", [(5, 4, 4), (3, 1, 5)])
def test_a_cppn_develops_as_in_the_twin(lattice):
    for genome in descendants(world_with({"body.lattice": lattice}), 60)[0]:
        expected, developed = reference.painted(genome), reference.listed(develop(genome))
        assert set(developed) == reference.largest_piece(expected)
        for place, (tissue, controls) in developed.items():
            assert tissue == expected[place][0]
            for name, value in controls.items():
                error = abs(value - expected[place][1][name])
                assert (min(error, 1 - error) if name == "phase" else error) < 0.00501


def test_only_the_largest_piece_lives():
    genome = WORLD.from_text("layer\nm.bb\nm...\nlayer\n...s\n.v..", "")
    assert set(reference.listed(develop(genome))) == {(2, 0, 0), (3, 0, 0), (3, 1, 0)}
    nothing = WORLD.from_text("layer\n...", "")
    assert WORLD.evaluate([nothing], None, 1).clean.status[0] == Status.NOT_VIABLE
    assert len(WORLD.start(nothing).frame().handles) == 0


@both_encodings
def test_text_reads_back(encoding):
    for genome in descendants(world_with({"body.encoding": encoding}), 60)[0]:
        assert WORLD.from_text(WORLD.to_text(genome), "") == genome


def test_a_cppn_creature_converts_to_layers_that_do_exactly_the_same():
    genomes = descendants(WORLD, 20)[0]
    texts = [WORLD.export(genome, "layers") for genome in genomes]
    assert all("layer 4" in text for text in texts)
    converted = [WORLD.from_text(text, "") for text in texts]
    ours, theirs = (WORLD.evaluate(batch, None, 1).clean.traits for batch in (genomes, converted))
    assert np.array_equal(ours[:, :-1], theirs[:, :-1])  # all but the genome's length
    assert ours[:, 0].any()


def test_text_may_be_typed_loosely():
    loose = "BRAIN:\n n20=Sin( x-.5*Y )\n phase = n20 + 1e-1 # late\n"
    tidy = "lattice 5 4 4\nbrain\nn20 = sin(0 + 1 x - 0.5 y)\nphase = 0.1 + 1 n20"
    assert WORLD.from_text(loose, "") == WORLD.from_text(tidy, "")
    loose = "layer\nM m\nb\nmuscle 2,1,1 phase = -0.25"
    tidy = "lattice 2 1 2\nlayer 1\nmm\nb.\nmuscle 2 1 1 phase=0.75 stroke=1"
    assert WORLD.from_text(loose, "") == WORLD.from_text(tidy, "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: There is no body"),
        ("layer\nmxm", "line 2: 'x' is no tissue"),
        ("layer 2", "line 1: Layers count up"),
        ("lattice 2 1 1\nlayer\nmmm\nclock 2", "line 3: This row lies outside"),
        ("layer\n" + "m" * 21, "line 2: A layer has at most 20"),
        ("layer\nm\n" * 21, "line 41: A lattice has at most 20"),
        ("lattice 5 4", "line 1: Give three whole numbers"),
        ("muscle 2 1 1\nlayer\nm", "line 1: This muscle lies outside"),
        ("layer\nm\nmuscle 1 1 1 faze=0", "line 3: Unknown control 'faze'"),
        ("layer\nm\nmuscle 1 1 1 bend=2", "line 3: A control is a number from -1 to 1"),
        ("clock nan", "line 1: The clock is a number"),
        ("clock 2\nclock 3", "line 2: The clock is given twice"),
        ("layer\nm\nbody", "line 3: A genome has either"),
        ("body\nphase = 1", "line 2: Unknown output of the body 'phase'"),
        ("body\nn30 = x\nn20 = n30", "line 3: A node reads x, y, z, r"),
        ("body\nn5 = x", "line 2: Hidden nodes are named"),
        ("body\nbone = cos(x)", "line 2: Unknown function 'cos'"),
        ("body\nbone = x y", "line 2: Write a sum"),
        ("body\nbone = x + 2 x", "line 2: The sum has x twice"),
        ("body\nbone = 31 x", "line 2: A weight is a number from -30 to 30"),
        ("body\n" + "".join(f"n{n} = x\n" for n in range(10, 2000)), "A CPPN has at most 2,000"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_text_is_refused_with_its_line_and_the_cause(text, message):
    with pytest.raises(InputError, match=f"^mine, .*{message}"):
        WORLD.from_text(text, "mine")


@both_encodings
def test_a_damaged_genome_is_refused(encoding):
    genome = world_with({"body.encoding": encoding}).founder(Stream(1))
    for damaged in (b"", genome[:-1], b"\7" + genome[1:], genome[:8] + b"\77" + genome[9:]):
        with pytest.raises(DamagedFileError):
            WORLD.to_text(damaged)


def test_every_kind_of_mutation_happens_and_networks_grow():
    genomes, kinds = descendants(WORLD, 100)
    kinds |= descendants(world_with({"body.encoding": "direct"}), 5)[1]
    assert kinds == set(WORLD.mutation_kinds)
    assert min(map(len, genomes)) > max(map(len, descendants(WORLD, 0)[0]))


@both_encodings
@pytest.mark.parametrize("freeze", [["body"], ["brain"], ["body", "brain"]], ids="+".join)
def test_a_frozen_part_stays_and_the_other_changes(encoding, freeze):
    def parts(genome):
        if encoding == "cppn":
            body, brain = genes.decode_networks(genome)
        else:
            body, brain = (
                half.tolist() for half in np.split(genes.decode_voxels(genome), [1], axis=3)
            )
        return {"body": body, "brain": (brain, genes.GenomeHeader.of(genome).frequency)}

    world = world_with({"body.encoding": encoding, "freeze": freeze})
    for first, last in zip(descendants(world, 0)[0], descendants(world, 20)[0], strict=True):
        for part in genes.PARTS:
            assert (parts(first)[part] == parts(last)[part]) == (part in freeze)


def test_a_mate_of_another_encoding_or_lattice_is_ignored():
    keys, first = np.array([3], np.uint64), WORLD.founder(Stream(1))
    for changes in ({"body.encoding": "direct"}, {"body.lattice": [3, 3, 3]}):
        mate = world_with(changes).founder(Stream(2))
        assert WORLD.breed([[first, mate]], keys).genomes == WORLD.breed([[first]], keys).genomes


def test_a_knockout_removes_a_voxel_a_link_or_a_node_with_its_links():
    def without(text, token):
        genome = WORLD.from_text(text, "")
        return WORLD.without(genome, np.arange(len(genome) // WORLD.token_bytes) == token)

    network = "body\nn20 = abs(x)\npresence = 0.5 + n20"
    for text, token, expected in (
        ("layer\nmb", 0, "layer\nmb"),
        ("layer\nmb\nmuscle 1 1 1 bend=1", 1, "layer\n.b"),
        (network, 1, "body\npresence = 0.5"),
        (network, 2, "body\nn20 = abs(0)\npresence = 0.5 + n20"),
        (network, 3, "body\nn20 = abs(x)\npresence = n20"),
    ):
        assert without(text, token) == WORLD.from_text(expected, "")
