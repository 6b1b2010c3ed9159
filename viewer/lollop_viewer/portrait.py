"""A strip of a creature's poses, for a report. Drawing it needs no OpenGL."""

import math

from lollop.playback.playlist import Clip
from lollop.replay.subject import Subject
from lollop_viewer import encoders
from lollop_viewer.animation import Animation
from lollop_viewer.offscreen import image_renderer
from lollop_viewer.stage import Stage

POSES, SIZE = 5, (260, 190)


def draw_poses(subject: Subject) -> bytes:
    stage = Stage(Clip("", [subject]), math.inf)
    span = stage.first.trial_span(next(iter(stage.first.trials), None))
    animation = Animation(stage, SIZE, *span, 1.0, None)
    return b"".join(encoders.png(animation.strip(image_renderer(plain=True), POSES)))
