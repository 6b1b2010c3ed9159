"""Coulomb contact between points and a surface, for any kernel that works on vector lanes."""

from lollop.numerics.jit import inlined
from lollop.numerics.lanes import Lanes, Triple, any_lane, fma, negate, select, sqrt


@inlined
def dot(a: Triple, b: Triple) -> Lanes:
    return fma(a.z, b.z, fma(a.y, b.y, a.x * b.x))


@inlined
def with_contact(move: Triple, gap: Lanes, normal: Triple, friction: float) -> Triple:
    """Correct a step's `move` for a surface that lies `gap` away and has this unit `normal`.

    The surface gives the least impulse that keeps a point outside it. Friction takes at most
    `friction` times that impulse from the motion along the surface. Neither has a stiffness, so
    the motion converges as the time step shrinks, and neither adds energy.
    """
    outward = dot(move, normal)
    hits = outward < negate(gap)
    if not any_lane(hits):
        return move
    slide = fma(negate(outward), normal, move)
    grip, length = negate(gap + outward) * friction, sqrt(dot(slide, slide))
    kept = select(grip < length, 1.0 - grip / length, 0.0)
    return select(hits, fma(negate(gap), normal, slide * kept), move)
