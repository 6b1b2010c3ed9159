"""A creature's strip of poses, for a report. It needs no OpenGL."""

import math

from lollop.playback.playlist import Clip
from lollop.replay.subject import Subject
from lollop_viewer import encoders
from lollop_viewer.film import Take
from lollop_viewer.studio import artist
from lollop_viewer.track import Track

POSES, SIZE = 5, (260, 190)


def portrait(subject: Subject) -> bytes:
    track = Track(Clip("", [subject]), math.inf)
    span = track.first.span_of(next(iter(track.first.trials), None))
    take = Take(track, SIZE, *span, 1.0, None, lambda *_: None)
    return b"".join(encoders.png(take.strip(artist(plain=True), POSES)))
