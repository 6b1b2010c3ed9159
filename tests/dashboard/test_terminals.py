"""The real command, on a real terminal and over a real SSH connection."""

import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

import lollop
from benchmarks.terminal import Terminal
from lollop.playback.playlist import ViewOptions
from lollop.run import control
from lollop_tui.windows import remote_view_advice
from tests.samples import LOLLOP, SMALL_ARGUMENTS, WALKER, activity, eventually, saved, small_run

RESTORED = b"\x1b[?1049l"


@pytest.fixture
def ssh(sshd, tmp_path):
    """Gives the command that runs lollop on a terminal over SSH."""
    names = ("XDG_STATE_HOME", "LOLLOP_SAVES", "LOLLOP_CACHE", "HOME")
    settings = [f"{name}={os.environ[name]}" for name in names if name in os.environ]

    def remote(*arguments):
        # The shell notes its id, which the dashboard then takes over.
        command = shlex.join(["env", *settings, *LOLLOP, *arguments])
        script = f"cd {shlex.quote(str(tmp_path))}; echo $$ >pid; exec {command}"
        return [*sshd.client, "-tt", sshd.host, script]

    return remote


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return not state.strip() or state.strip().startswith("Z")


def test_a_run_outlives_its_connection_and_is_steered_from_the_next(ssh):
    command = ssh("run", *SMALL_ARGUMENTS, "--generations=100000", "--threads=1", "--out=run")
    with Terminal(command) as first:
        first.wait_for("running")
        first.process.kill()
    eventually(lambda: has_ended(Path("pid").read_text().strip()))
    done = saved("run")
    eventually(lambda: saved("run") > done + 2)

    with Terminal(ssh("attach", "run")) as second, Terminal(ssh("attach", "run")) as onlooker:
        second.wait_for("running")
        second.type("p")
        second.wait_for("paused")
        onlooker.wait_for("paused")
        done = saved("run")
        second.type("n")
        eventually(lambda: saved("run") == done + 1 and activity("run") == "paused")
        control.send(Path("run"), control.Request("change", {"generations": done + 5}))
        second.type("p")
        second.wait_for("finished")
        eventually(lambda: not activity("run"))
        second.type("q")
        second.wait_for(RESTORED)
        assert second.process.wait() == 0
    assert lollop.open_run("run").digest == small_run("undisturbed", done + 5).digest


@pytest.mark.parametrize("ending", ["q", "\x03", signal.SIGTERM])
def test_view_plays_in_the_terminal_and_restores_it(ending):
    with Terminal([*LOLLOP, "view", str(WALKER), "--terminal"]) as terminal:
        terminal.wait_for("grid")
        assert not terminal.echoes()
        terminal.type(ending) if isinstance(ending, str) else terminal.process.send_signal(ending)
        terminal.wait_for(RESTORED)
        assert terminal.process.wait() == (0 if isinstance(ending, str) else 128 + ending)
        assert terminal.echoes()


def test_without_a_display_view_plays_here_and_gives_the_command_for_a_laptop(finished):
    over_ssh = {"SSH_CONNECTION": "127.0.0.2 50000 127.0.0.1 22"}
    with Terminal(
        [*LOLLOP, "view", str(finished.path), "5", "9"], environment=over_ssh
    ) as terminal:
        terminal.wait_for("no display")
        terminal.wait_for("grid")
        terminal.type("n")
        terminal.wait_for("#9")
        terminal.type("q")
        terminal.wait_for(RESTORED)
        terminal.wait_for(f"@127.0.0.1:{finished.path} 5 9")
        assert terminal.process.wait() == 0


def test_a_watched_genome_is_played_anew_in_the_terminal_after_a_slip():
    genome = Path("mine.genome")
    genome.write_text(WALKER.read_text())
    with Terminal([*LOLLOP, "view", str(genome), "--watch", "--terminal"]) as terminal:
        terminal.wait_for("grid")
        genome.write_text("nonsense")
        terminal.wait_for("nonsense")
        genome.write_text("# nothing yet")
        terminal.wait_for("not-viable")


def test_sixteen_colours_are_all_that_a_plain_terminal_is_sent(finished):
    plain = {"TERM": "xterm", "COLORTERM": ""}
    with Terminal([*LOLLOP, "attach", str(finished.path)], environment=plain) as terminal:
        terminal.wait_for("mean")
        assert b"38;5" not in terminal.received
        assert b"38;2" not in terminal.received
        assert b"[36" in terminal.received


def test_without_a_terminal_there_is_a_plain_answer(cli, finished):
    assert "Evolve:" in cli().out
    for command in (["attach"], ["view", "--terminal"]):
        reply = cli(*command, finished.path)
        assert (reply.status, "needs a terminal" in reply.err) == (2, True)


def test_a_covered_screen_sends_nothing_more(finished):
    with Terminal([*LOLLOP, "attach", str(finished.path), "--low-bandwidth"]) as terminal:
        terminal.wait_for("Champion")
        terminal.type("x")
        terminal.wait_for("Export")

        def is_quiet():
            sent = len(terminal.received)
            time.sleep(1)  # four of the screen's polls
            return len(terminal.received) == sent

        eventually(is_quiet)


def test_the_advice_for_a_window_says_to_copy_a_task_s_file(finished, tmp_path):
    (task := tmp_path / "mine.toml").write_text("[task]\n")
    for name, is_file in ((str(task), True), ("stairs", False)):
        advice = remote_view_advice(str(finished.path), ViewOptions(task=name))
        assert ("copy the task's file" in advice) == is_file


def test_the_advice_for_a_window_names_an_unusual_port(finished, monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "127.0.0.2 50000 127.0.0.1 2222")
    assert "LOLLOP_SSH='ssh -p 2222' lollop view" in remote_view_advice(
        str(finished.path), ViewOptions()
    )


def test_the_dashboard_ends_if_its_terminal_goes_without_a_signal(finished):
    master, slave = os.openpty()
    command, received = [*LOLLOP, "attach", str(finished.path)], b""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
    process = subprocess.Popen(command, **streams, env=environment, start_new_session=True)
    os.close(slave)
    try:
        while b"Champion" not in received:
            received += os.read(master, 1 << 16)
        os.close(master)
        assert process.wait(60) == 128 + signal.SIGHUP
    finally:
        process.kill()
