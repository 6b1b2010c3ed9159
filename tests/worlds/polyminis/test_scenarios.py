"""Scenarios and genomes as users write them."""

import re
from pathlib import Path

import pytest

import lollop
from lollop.errors import InputError
from lollop.settings.fields import fill
from lollop.settings.resolve import load_settings
from lollop.worlds.polyminis.arena import Arena
from lollop.worlds.polyminis.settings import PolyminisSettings
from tests.samples import ROOT, WALKER


def scenario(body, ending="\n"):
    Path("mine.toml").write_bytes(f'preset = "polyminis"\n{body}\n'.replace("\n", ending).encode())
    return Arena.of(fill(PolyminisSettings, load_settings("mine.toml").values))


def drawn(arena):
    return ["".join(row) for row in arena.squares]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        '"""\n#####\n#S.g#\n#..G#\n"""',
        "'''#####  \n#s.g#\t\n\n#..G#'''",
        '"""\n\t#####\n    #S.g#\n\t#..G#\n\t"""',
        '"""\n#\t#\t#\t#\t#\n# S . g #\n#\t.\t.\tG\t#\n"""',
        '"""\n  #####\n  #S g# \n  #  G#\n"""',
        '["#####", "#S.g#", "#..G#"]',
        r"'#####\n#S.g#\n#..G#'",
    ],
)
def test_a_map_is_read_as_meant(text, ending):
    arena = scenario(f"[scenario]\nmap = {text}", ending)
    assert (drawn(arena), arena.start) == (["#####", "#..g#", "#..G#"], (1, 1))


@pytest.mark.parametrize(
    ("table", "key", "lines", "line", "cause"),
    [
        ("scenario", "map", "####|#S.#|#.#|####", 6, "This row has 3 squares, and others 4"),
        ("scenario", "map", "|###|#S.#|####", 5, "This row has 3 squares"),
        ("scenario", "map", "####|#S?#", 5, "Unknown symbol '?' in square 3"),
        ("scenario", "map", "####|#..#", 3, "no start"),
        ("scenario", "map", "S.|.S", 5, "a second S"),
        ("scenario", "generators", "cage|# a remark|mase 3", 6, "Did you mean 'maze'"),
        ("scenario", "generators", "wall 1 2", 4, "wall X Y WIDTH HEIGHT"),
        ("scenario", "generators", "cage|start 99 1", 5, "off the floor"),
        ("scenario", "generators", "cage|start 0 0", 3, "in a wall"),
        ("scenario", "generators", "tiles 2 rq", 4, "Unknown tile"),
        ("translation", "table", "1 8 speed|2 9 speed|1 8 vertical", 6, "come to 17/16"),
        ("translation", "table", "1 2 sped", 4, "Did you mean 'speed'"),
        ("translation", "table", "1 0.5 speed", 4, "whole number"),
        ("target", "shape", "##|##", 3, "no root"),
    ],
)
def test_a_fault_is_refused_with_its_line_and_cause(table, key, lines, line, cause):
    with pytest.raises(InputError, match=rf"^mine.toml, line {line}: .*{re.escape(cause)}"):
        scenario(f'[{table}]\n{key} = """\n{lines.replace("|", chr(10))}\n"""')


def test_a_fault_on_the_command_line_names_the_row(cli):
    reply = cli("run", "polyminis", "--set", r"scenario.map=S..\n...\n.")
    assert (reply.status, "scenario.map, line 3: This row has 1" in reply.err) == (2, True)


def test_generators_draw_over_each_other_and_follow_their_seed():
    def generated(lines, more=""):
        return scenario(f'[scenario]\ngenerators = "{lines}"\n{more}')

    lines = r"cage\nwall 2 1 1 1\ngoal 4 0 9 9\nstart 1 1\ntiles 9 b"
    assert drawn(generated(lines, "width = 6\nheight = 4")) == [
        "######",
        "#b#bG#",
        "#bbbG#",
        "######",
    ]
    maze = generated(r"maze 2\nstart 1 1\ngoal 1 1 1 1")
    assert maze.goal_distances()[maze.squares != "#"].max() < maze.squares.size
    assert (maze.squares != "#").sum() == 13 * 9 * 4 + (
        13 * 9 - 1
    ) * 2  # rooms, and a tree of doors
    layouts = [drawn(generated("scatter 99 3", f"layout_seed = {seed}")) for seed in (1, 1, 2)]
    assert layouts[0] == layouts[1] != layouts[2]
    assert all("#" not in row[16:25] for row in layouts[0][11:20])


def test_a_run_is_seeded_from_another_scenario_and_not_from_another_world(cli, finished):
    first = lollop.evolve("polyminis-tiles", seed=1, generations=2, population=30)
    second = lollop.evolve("polyminis-maze", generations=2, population=30, start_from=first.path)
    assert second.genome(0).splitlines()[1] == first.genome("best").splitlines()[1]
    for founders in (finished.path, WALKER):
        reply = cli("run", "polyminis", "--from", founders)
        assert (reply.status, "from the world springs, not polyminis" in reply.err) == (2, True)
    Path("mine.genome").write_text("# mine\n" + first.genome("best"))
    assert (
        "line 2: This genome is from the world polyminis" in cli("run", "--from", "mine.genome").err
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cel r 8 0 0 2", "Did you mean 'cell'"),
        ("cell x 8 0 0 2", "links"),
        ("cell r 16 0 0 2", "from 0 to 15"),
        ("spare 256", "from 0 to 255"),
        ("color 1 2", "red, green and blue"),
        ("neuron 1 2 3", "->"),
        ("neuron 1 -> 1", "0 inputs, and those before it 1"),
        ("biases 1 nan", "not 'nan'"),
        ("biases 1 1", "2 outputs"),
    ],
)
def test_a_slip_in_a_genome_is_named(line, cause):
    with pytest.raises(InputError, match=rf"line 3: .*{re.escape(cause)}"):
        lollop.simulate(f"world polyminis\nneuron 0 1 -> 1\n{line}")


def test_the_manual_s_scenario_and_genome_work():
    page = (ROOT / "docs" / "polyminis.md").read_text()
    Path("mine.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    genome = re.search(r"```text\n(world.*?)```", page, re.DOTALL)[1]
    assert lollop.simulate(genome, preset="mine.toml").traits["distance"] > 3
