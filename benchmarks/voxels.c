/* The yardstick for the voxels kernel: the same physics, senses and muscles in plain float32 C.
 * It visits only the points, springs and muscles that the body has, and holds a point's position
 * and force in registers across its springs. The target stays straight ahead. */
#include <math.h>
#include <stdint.h>

#define SIGNALS 9

typedef struct { float x, y, z; } Vector;
typedef struct { Vector position, move, force; float inverse_mass, mass, forward, right; } Point;
typedef struct { float stiffness, push, rate, square; uint32_t second; } Spring;
typedef struct { float gains[SIGNALS], stiffness; Vector contraction; } Muscle;
/* A spring that muscles move. Its push is `steady` plus `weight` times four of the muscles' pushes. */
typedef struct { float steady, weight; uint32_t spring, pushes[4]; } Drive;
typedef struct {
    float time_step, interval, size, damping, friction, gravity, sense_rate, frequency;
} Constants;

static inline float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float clamp(float a) { return fminf(fmaxf(a, -1), 1); }

static inline Vector along(Vector from, float factor, Vector direction) {
    return (Vector){from.x + factor * direction.x, from.y + factor * direction.y,
                    from.z + factor * direction.z};
}

static inline void step(Point *restrict points, int point_count, Spring *restrict springs,
                        const uint32_t *restrict row_ends, float time, const Constants c) {
    Spring *spring = springs;
    for (int i = 0; i < point_count; i++) {
        Vector here = points[i].position, force = points[i].force;
        for (const Spring *end = springs + row_ends[i]; spring < end; spring++) {
            Point *second = points + spring->second;
            Vector span = along(second->position, -1, here);
            float square = dot(span, span) + 1e-12f;
            float damped = square + c.damping * (square - spring->square);
            float pull = (spring->stiffness * damped - (spring->push + spring->rate * time)) / square;
            spring->square = square;
            force = along(force, pull, span);
            second->force = along(second->force, -pull, span);
        }
        points[i].force = force;
    }
    for (Point *point = points; point < points + point_count; point++) {
        Vector move = along(point->move, point->inverse_mass, point->force);
        move.y += c.gravity;
        float impulse = -(point->position.y + move.y);
        if (impulse > 0) {
            float slide = sqrtf(move.x * move.x + move.z * move.z), grip = c.friction * impulse;
            float kept = grip < slide ? 1 - grip / slide : 0;
            move = (Vector){kept * move.x, -point->position.y, kept * move.z};
        }
        point->move = move;
        point->position = along(point->position, 1, move);
        point->force = (Vector){0, 0, 0};
    }
}

static inline Vector sense(const Point *points, int count, float *signals, float seconds,
                           const Constants c) {
    Vector center = {0}, forward = {0}, right = {0};
    float touch[2] = {0};
    for (const Point *point = points; point < points + count; point++) {
        center = along(center, point->mass, point->position);
        forward = along(forward, point->forward, point->position);
        right = along(right, point->right, point->position);
        if (point->position.y < 0.02f * c.size) touch[point->forward <= 0] = 1;
    }
    float length = sqrtf(dot(forward, forward));
    float senses[] = {forward.x < 0 ? copysignf(1, right.x) : 2 * right.x, touch[0], touch[1],
                      5 * (length - 1), 2 * forward.y / length};
    for (int i = 0; i < 5; i++) signals[4 + i] += c.sense_rate * (clamp(senses[i]) - signals[4 + i]);
    signals[0] = sinf(6.2831853f * c.frequency * seconds);
    signals[1] = cosf(6.2831853f * c.frequency * seconds);
    signals[2] = signals[0] * signals[4];
    signals[3] = signals[1] * signals[4];
    return center;
}

/* `pushes` has three numbers for each muscle, and then a zero. `out` gets the centre and the work. */
void simulate(Point *restrict points, int point_count, Spring *restrict springs,
              const uint32_t *restrict row_ends, const Muscle *restrict muscles, int muscle_count,
              float *restrict pushes, const Drive *restrict drives, int drive_count,
              const Constants *constants, int updates, float *restrict out) {
    const Constants c = *constants;
    float signals[SIGNALS] = {0}, work = 0;
    for (int update = 1; update <= updates; update++) {
        for (int i = 1; i <= (int)c.interval; i++) step(points, point_count, springs, row_ends, i, c);
        float seconds = update * c.interval * c.time_step, strength = fminf(2 * seconds, 1);
        *(Vector *)out = sense(points, point_count, signals, seconds, c);
        for (int i = 0; i < muscle_count; i++) {
            float total = 0;
            for (int n = 0; n < SIGNALS; n++) total += muscles[i].gains[n] * signals[n];
            Vector rest = along((Vector){1, 1, 1}, strength * clamp(total), muscles[i].contraction);
            float scale = muscles[i].stiffness * c.size * c.size;
            pushes[3 * i] = scale * rest.x * rest.x;
            pushes[3 * i + 1] = scale * rest.y * rest.y;
            pushes[3 * i + 2] = scale * rest.z * rest.z;
        }
        for (const Drive *drive = drives; drive < drives + drive_count; drive++) {
            Spring *spring = springs + drive->spring;
            const uint32_t *at = drive->pushes;
            float sum = pushes[at[0]] + pushes[at[1]] + pushes[at[2]] + pushes[at[3]];
            float goal = drive->steady + drive->weight * sum, before = spring->push;
            float push = before + spring->rate * c.interval, pull = spring->stiffness * spring->square;
            spring->push = push;
            spring->rate = (goal - push) / c.interval;
            work += fmaxf(0.5f * (goal - before) * (push - pull) / (push + pull), 0);
        }
    }
    out[3] = work;
}
