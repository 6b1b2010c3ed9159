import os
import subprocess
import sys

import pytest

from lollop.errors import InputError
from lollop.numerics import threads


def test_threads_follow_the_tightest_limit(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(threads, "cgroup_quotas", lambda: [16])
    monkeypatch.delenv("SLURM_CPUS_PER_TASK", raising=False)
    assert threads.thread_count() == 16
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "4")
    assert threads.thread_count() == 4
    monkeypatch.setenv("LOLLOP_THREADS", "32")
    assert (threads.thread_count(), threads.thread_count(2)) == (32, 2)
    monkeypatch.setenv("LOLLOP_THREADS", "many")
    with pytest.raises(InputError, match="LOLLOP_THREADS must be a whole number"):
        threads.thread_count()


def test_a_quota_is_found_in_a_parent_group(tmp_path):
    (tmp_path / "user/job").mkdir(parents=True)
    (tmp_path / "user/job/cpu.max").write_text("max 100000\n")
    (tmp_path / "user/cpu.max").write_text("250000 100000\n")
    (tmp_path / "membership").write_text("0::/user/job\n")
    assert threads.cgroup_quotas(tmp_path, tmp_path / "membership") == [3]


def test_the_cache_survives_damage_and_notices_edits_to_other_files(tmp_path):
    (tmp_path / "answer.py").write_text("ANSWER = 1\n")
    (tmp_path / "program.py").write_text(
        "import logging; logging.basicConfig(level='INFO')\n"
        "from lollop.numerics.jit import kernel\nfrom answer import ANSWER\n"
        "@kernel\ndef answer(): return ANSWER\nprint(answer())\n"
    )

    def run(cache=tmp_path / "cache"):
        done = subprocess.run(
            [sys.executable, "-B", "program.py"],
            env=os.environ | {"LOLLOP_CACHE": str(cache)},
            capture_output=True,
            text=True,
        )
        return done.stdout.strip(), "Compiling" in done.stderr

    assert run() == ("1", True)
    for path in (tmp_path / "cache").rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:40])
    assert [run(), run()] == [("1", True), ("1", False)]
    (tmp_path / "answer.py").write_text("ANSWER = 2\n")
    assert run() == ("2", True)
    assert run(cache=tmp_path / "answer.py" / "no-folder")[0] == "2"
