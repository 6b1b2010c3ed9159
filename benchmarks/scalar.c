/* The yardstick: the kernel's algorithm for one creature at a time, in plain float32 C.
 * It has the same savings: springs merged into pairs, one oscillator a wave, no sine in the loop,
 * and a point's position and force held in registers across its pairs. */
#include <math.h>
#include <stdint.h>

typedef struct { float x, y, z; } Vector;
typedef struct { Vector position, step, force; } Point;
typedef struct { float stiffness, push, amplitude; uint32_t second; } Pair;
typedef struct { float amplitude, rest_push; uint32_t pair, wave; } Drive;
typedef struct { float sine, cosine, turn; } Wave;
typedef struct {
    float reach;
    Vector weight;
    float drag, static_friction, sliding_friction, bounce, ground_snap;
} Constants;

static inline float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline Vector along(Vector from, float factor, Vector direction) {
    return (Vector){from.x + factor * direction.x, from.y + factor * direction.y,
                    from.z + factor * direction.z};
}

/* Moves a point, and leaves weight and drag as the start of its next force. */
static inline void move(Point *point, const Constants c) {
    Vector p = point->position, d = point->step, f = point->force;
    if (p.y + d.y + c.reach * f.y < 0) {
        float speed2 = dot(d, d), strength = sqrtf(dot(f, f));
        if (speed2 > 0) {
            float grip = fminf(c.sliding_friction, strength) / sqrtf(speed2);
            f.x -= grip * d.x;
            f.z -= grip * d.z;
        } else if (strength < c.static_friction) {
            f.x = f.z = 0;
        }
        d = along(d, c.reach, f);
        p = (Vector){p.x + d.x, -(p.y + d.y), p.z + d.z};
        d = (Vector){c.bounce * d.x, -c.bounce * d.y, c.bounce * d.z};
    } else {
        d = along(d, c.reach, f);
        p = along(p, 1, d);
    }
    if (p.y < c.ground_snap) p.y = 0;
    *point = (Point){p, d, along(c.weight, -c.drag * sqrtf(dot(d, d)), d)};
}

void simulate(Point *restrict points, int point_count, Pair *restrict pairs,
              const uint32_t *restrict row_ends, const Drive *restrict drives, int drive_count,
              Wave *restrict waves, int wave_count, const Constants *constants, int steps) {
    const Constants c = *constants;
    for (int i = 0; i < point_count; i++) points[i].force = c.weight;
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < drive_count; i++) pairs[drives[i].pair].push = drives[i].rest_push;
        for (int i = 0; i < drive_count; i++)
            pairs[drives[i].pair].push += drives[i].amplitude * waves[drives[i].wave].sine;

        const float sine = waves[0].sine;
        const Pair *pair = pairs;
        for (int i = 0; i < point_count; i++) {
            Vector here = points[i].position, force = points[i].force;
            for (const Pair *end = pairs + row_ends[i]; pair < end; pair++) {
                Point *second = points + pair->second;
                Vector span = along(second->position, -1, here);
                float push = pair->push + pair->amplitude * sine;
                float pull = pair->stiffness - push / sqrtf(dot(span, span) + 1e-30f);
                force = along(force, pull, span);
                second->force = along(second->force, -pull, span);
            }
            points[i].force = force;
        }
        for (int i = 0; i < point_count; i++) move(points + i, c);
        for (Wave *wave = waves; wave < waves + wave_count; wave++) {
            wave->sine += wave->turn * wave->cosine;
            wave->cosine -= wave->turn * wave->sine;
        }
    }
}
