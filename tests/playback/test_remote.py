"""Fetching creatures through a real sshd on loopback."""

import contextlib
import shlex
import shutil
from pathlib import Path

import pytest

import lollop
from lollop.errors import InputError
from lollop.playback.playlist import ViewOptions, open_source
from lollop.playback.remote import RemotePath, fetch_source, parse_remote_path, record_python_path
from tests.samples import WALKER, eventually, small_run

AWKWARD = "my 'run' $(touch hit); `touch hit` & *\n-é.msgpack"


@pytest.fixture
def host(sshd, tmp_path, monkeypatch):
    """Its shell greets, and has no lollop on its PATH. It logs each call, and all that it sends."""
    Path("login").write_text(
        f"cd {shlex.quote(str(tmp_path))}; echo >>calls\n"
        'export HOME="$PWD" XDG_STATE_HOME="$PWD/state" PATH=/usr/bin:/bin\n'
        "printf 'Welcome!\\n\\377no newline'\n"
        "$SSH_ORIGINAL_COMMAND | tee sent\n"
    )
    sshd.keys.write_text(f'command="sh {tmp_path}/login" {sshd.keys.read_text()}')
    monkeypatch.setenv("LOLLOP_SSH", shlex.join(sshd.client))
    return sshd.host


def cast(source):
    return [(clip.title, clip.subjects) for clip in source.playlist.clips]


@pytest.mark.parametrize("options", [ViewOptions(["best", "#17"]), ViewOptions(lineage=True)])
def test_only_the_creatures_come_in_one_call(host, finished, options):
    record_python_path()
    shutil.copy(finished.path, AWKWARD)
    fetched = fetch_source(parse_remote_path(f"{host}:~/{AWKWARD}"), options)
    assert [subjects for _, subjects in cast(fetched)] == [
        subjects for _, subjects in cast(open_source(finished.path, options))
    ]
    assert (Path("calls").read_text(), Path("hit").exists()) == ("\n", False)
    assert Path("sent").stat().st_size < 4000 * sum(len(each) for _, each in cast(fetched))


def test_a_host_without_lollop_sends_the_whole_file(host, finished, cli):
    shutil.copy(finished.path, "whole.msgpack")
    reply = cli("render", f"{host}:whole", "best@3", "-o", "far.png", "--plain")
    assert (reply.status, "copying the whole file" in reply.err) == (0, True)
    cli("render", "whole", "best@3", "-o", "near.png", "--plain")
    assert Path("far.png").read_bytes() == Path("near.png").read_bytes()


def test_a_genome_comes_too_and_the_hosts_refusals_are_passed_on(host, finished):
    with pytest.raises(InputError, match="no such file"):
        fetch_source(RemotePath(host, "missing"), ViewOptions())
    record_python_path()
    fetched = fetch_source(RemotePath(host, str(WALKER)), ViewOptions())
    assert cast(fetched) == cast(open_source(WALKER, ViewOptions()))
    with pytest.raises(InputError, match="Ids run from 0 to 1199"):
        fetch_source(RemotePath(host, str(finished.path)), ViewOptions(["5000"]))


def test_following_brings_new_champions_over_the_same_connection(host):
    record_python_path()
    run = small_run("live", 1)
    with contextlib.closing(
        fetch_source(RemotePath(host, "live"), ViewOptions(follow=True))
    ) as following:
        lollop.resume(run.path, generations=12)
        assert eventually(following.read_update).clips[0].subjects[0].record.generation > 0
    assert Path("calls").read_text() == "\n"


def test_what_the_user_configures_for_logins_is_set_aside(sshd, host, monkeypatch):
    record_python_path()
    small_run("live", 1)
    Path("config").write_text(
        "ControlMaster auto\nControlPath master\nForwardAgent yes\nForwardX11 yes\n"
        "PermitLocalCommand yes\nLocalCommand touch local-command\n"
    )
    client = [word.replace("-F/dev/null", "-Fconfig") for word in sshd.client]
    Path("ssh").write_text('ssh -G "$@" >settings </dev/null; exec ssh "$@"')
    monkeypatch.setenv("LOLLOP_SSH", shlex.join(["sh", "./ssh", *client[1:]]))
    with contextlib.closing(fetch_source(RemotePath(host, "live"), ViewOptions(follow=True))):
        assert not Path("master").exists()
    assert not Path("local-command").exists()
    assert {"forwardagent no", "forwardx11 no"} < set(Path("settings").read_text().splitlines())


def test_a_refused_login_and_a_missing_ssh_are_explained(sshd, host, cli, monkeypatch):
    sshd.keys.write_text("")
    reply = cli("view", f"{host}:run")
    assert (reply.status, "Permission denied" in reply.err) == (2, True)
    assert f"Check that this works: {shlex.join([*sshd.client, host])}" in reply.err
    monkeypatch.setenv("LOLLOP_SSH", "./missing")
    assert "Install OpenSSH" in cli("view", f"{host}:run").err
    assert "no host's name" in cli("view", "--", "-oProxyCommand=x:run").err


def test_what_counts_as_another_computer():
    Path("12:30.genome").touch()
    assert parse_remote_path("me@lab@hub:a/b:c") == ("me@lab@hub", "a/b:c")
    assert parse_remote_path("me@[::1]:/a b") == ("me@::1", "/a b")
    assert [parse_remote_path(name) for name in ("./a:b", "run", "hub:", "12:30.genome")] == [
        None
    ] * 4
