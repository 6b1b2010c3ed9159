"""The model behind a pond's screen: its run, the moment on show, and meddling with that moment.

The engine runs far faster than anyone can watch, so the picture has a clock of its own. While the
engine runs, the picture plays in real time and now and then skips to the latest epoch. At the end
of the record, which is the present, it plays on. Meddling pauses the engine there, and from then on
the record follows the picture.
"""

import collections
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from lollop.playback.pond_player import PondPlayer
from lollop.reading import SavedEcosystem
from lollop.run import meddling
from lollop.worlds.ecosystem import Intervention
from lollop_tui.models.run import FollowedRun
from lollop_viewer.pond.camera import PondCamera

YOUNG_SHARE = 0.25  # a running pond that is less far along than this is shown from its founders


def _on_a_thread(work: Callable[[], object], daemon: bool = False) -> Future[None]:
    """Quitting waits for the work, which may be writing the run's file, unless it is a `daemon`."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            work()
            future.set_result(None)
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=daemon).start()
    return future


class PondModel(FollowedRun[SavedEcosystem]):
    """Slow work is done on a thread, one job at a time. Call `finish_jobs` often.

    Attributes:
        player: None until the first picture is ready. Do not advance it while `busy`.
        camera: None until the picture's widget has made one.
        failure: Why the last job that failed did so.
        skips_ahead: Whether the picture keeps skipping to the latest epoch.
    """

    def __init__(self, path: Path, player: PondPlayer | None = None) -> None:
        self._jobs: collections.deque[tuple[Callable[[], Any], Callable[[], Any]]]
        self._jobs = collections.deque()
        self._job: Future[None] | None = None
        self._recording: Future[None] | None = None
        super().__init__(player.run if player else SavedEcosystem(path))
        self.player, self.playing, self.speed = player, True, 1.0
        self.camera: PondCamera | None = None
        self.failure = ""
        self.skips_ahead, self._meddled = player is None, False
        self._target: float | None = None  # the time in s of a seek that is not yet done
        self._skipped_at = time.monotonic()
        if player:
            return
        if self.engine_is_running and self.generations < YOUNG_SHARE * self.planned:
            self._seek(0.0)
        elif self.generations and not self.saved.summary().living:
            self.go_to(self.present - self.epoch_seconds)
        else:
            self._seek(self._present_with_meddling())

    def poll(self) -> bool:
        if self._job or self._recording:  # they read the file, or hold its lock like an engine
            return False
        was_running, changed = self.engine_is_running, super().poll()
        if self.generations and self.engine_is_running and not was_running:
            self.skips_ahead, self._meddled = True, False
        return changed

    # Time

    @property
    def engine_is_running(self) -> bool:
        return self.state in ("running", "starting")

    @property
    def present(self) -> float:
        """The end of the record, in s."""
        return float(self.saved.seconds(self.saved.end_time))

    @property
    def seconds(self) -> float:
        """The time on show, or the time that will be once a seek is done."""
        return self.player.seconds if self.player and self._target is None else self._target or 0.0

    @property
    def epoch_seconds(self) -> float:
        return float(self.saved.seconds(self.saved.epoch_steps))

    @property
    def food_energy(self) -> int:
        """The units of energy in a piece of food, in the epoch on show."""
        return int(self.saved.setting_values(self.epoch)["food.energy"])

    @property
    def epoch(self) -> int:
        """The epoch on show, or else the last that is recorded."""
        return min(int(self.seconds // self.epoch_seconds), self.generations - 1)

    @property
    def at_present(self) -> bool:
        return self.seconds >= self.present and not self.engine_is_running

    def go_to(self, seconds: float) -> None:
        self.skips_ahead = False
        self._seek(max(0.0, min(seconds, self.player.last_second if self.player else math.inf)))

    def go_to_present(self) -> None:
        self.skips_ahead = True
        if self.seconds < self.present:
            self._seek(self._present_with_meddling())

    def _present_with_meddling(self) -> float:
        """The end of the record, or the last intervention in the epoch that follows it."""
        latest = max((time for time, _ in self.saved.interventions()), default=0)
        is_near = latest < self.saved.end_time + self.saved.epoch_steps
        return max(self.present, self.saved.seconds(latest)) if is_near else self.present

    def play(self, seconds: float, skip_after: float) -> None:
        """Lets real time pass. `skip_after` is how long the picture plays between two skips."""
        if self.busy or not self.player:
            return
        is_due = time.monotonic() - self._skipped_at > skip_after
        if self.skips_ahead and is_due and self.seconds < self.present:
            self._seek(self.present)
            return
        self.player.advance(seconds * self.speed)
        if self.camera:
            self.camera.track(self.player.place, seconds * max(self.speed, 1.0))
        if self._meddled and not self._recording and self.player.epoch > self.generations:
            epochs = self.player.epoch
            self._recording = _on_a_thread(lambda: meddling.record_until(self.path, epochs))

    def _seek(self, seconds: float) -> None:
        """While a key is held, only the last of its seeks is done."""

        def seek() -> None:
            nonlocal seconds
            seconds = self._target or 0.0
            player = self.player or PondPlayer(self.saved, seconds)
            player.seek(seconds)
            if player.place is None:
                player.select(player.liveliest())
            self.player = player

        def arrive() -> None:
            wanted, self._target, self._skipped_at = self._target, None, time.monotonic()
            if wanted is not None and wanted != seconds:
                self._seek(wanted)
            self.aim()

        if self._target is None:
            self._jobs.append((seek, arrive))
        self._target = seconds

    # The followed swimmer

    def follow(self, swimmer: int | None, jump: bool = True) -> None:
        if self.player:
            self.player.select(swimmer)
        if self.camera:
            self.camera.following = True
        self.skips_ahead = False
        if jump:
            self.aim()

    def aim(self) -> None:
        if self.player and self.camera:
            self.camera.track(self.player.place, math.inf)

    @property
    def here(self) -> tuple[float, float]:
        """The followed swimmer's place, or else the middle of the picture."""
        assert self.player and self.camera
        place = self.player.place if self.camera.following else None
        x, y = (self.camera.center if place is None else place).clip(0, self.player.size).tolist()
        return x, y

    # Meddling

    def pause_at_present(self, then: Callable[[], object]) -> None:
        """Pauses any running engine, and shows the moment that it has reached."""

        def arrive() -> None:
            self.poll()
            self.go_to_present()
            self._jobs.append((lambda: None, then))

        self._jobs.append((lambda: meddling.pause(self.path), arrive))

    def meddle(self, intervention: Intervention, then: Callable[[], object]) -> None:
        """Records an intervention at the moment on show, and shows its effect."""

        def record() -> None:
            assert self.player
            if recording := self._recording:
                recording.exception()  # waits until the run's lock is free
            meddling.meddle(self.path, intervention, self.player.step)
            self.saved.refresh()

        def show() -> None:
            assert self.player
            self._meddled, self.skips_ahead = True, False
            self.player.advance(0)
            then()

        self._jobs.append((record, show))

    # Jobs

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def finish_jobs(self) -> bool:
        """Starts the next job, or ends one that is done and returns True. Raises its error."""
        if (recording := self._recording) and recording.done():
            self._recording, self._meddled = None, not recording.exception()
            recording.result()
        if self._job and self._job.done():
            job, self._job, (_, then) = self._job, None, self._jobs.popleft()
            if error := job.exception():
                self._target, self.skips_ahead, self.failure = None, False, str(error)
                self._jobs.clear()
            job.result()
            then()
            return True
        if self._jobs and not self._job and self.generations:
            # The first job may compile kernels, which is too slow for quitting to wait for.
            self._job = _on_a_thread(self._jobs[0][0], daemon=self.player is None)
        return False
