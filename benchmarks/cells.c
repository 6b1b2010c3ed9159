/* The cells world's physics in a fluid, in plain scalar C: the yardstick for its kernel. */
#include <math.h>

typedef struct { float x, y, vx, vy; } Cell;
typedef struct { int a, b; float rest, wet; } Spring;
typedef struct { float dt, stiffness, damping, across, along, viscous; } Matter;

static void find_rates(const Cell *restrict cells, Cell *restrict rates, int count,
                       const Spring *restrict springs, int spring_count, Matter m) {
    for (int n = 0; n < count; n++) rates[n] = (Cell){cells[n].vx, cells[n].vy, 0, 0};
    for (int n = 0; n < spring_count; n++) {
        Spring s = springs[n];
        Cell a = cells[s.a], b = cells[s.b];
        float dx = b.x - a.x, dy = b.y - a.y, length = sqrtf(dx * dx + dy * dy + 1e-12f);
        float ux = dx / length, uy = dy / length;
        float growing = (b.vx - a.vx) * ux + (b.vy - a.vy) * uy;
        float tension = (length - s.rest) * m.stiffness + growing * m.damping;
        float vx = (a.vx + b.vx) / 2, vy = (a.vy + b.vy) / 2;
        float swept = length * s.wet * sqrtf(vx * vx + vy * vy + m.viscous * m.viscous) / 2;
        float relief = (m.across - m.along) * (vx * ux + vy * uy);
        float fx = swept * (relief * ux - m.across * vx), fy = swept * (relief * uy - m.across * vy);
        rates[s.a].vx += fx + tension * ux, rates[s.a].vy += fy + tension * uy;
        rates[s.b].vx += fx - tension * ux, rates[s.b].vy += fy - tension * uy;
    }
}

/* `state` holds the cells, and room for three more sets of them. */
void simulate(float *state, int count, const Spring *springs, int spring_count, const Matter *m,
              int steps) {
    int size = 4 * count;
    float *restrict stage = state + size, *restrict rates = stage + size, *restrict total = rates + size;
    for (int step = 0; step < steps; step++) {
        find_rates((Cell *)state, (Cell *)rates, count, springs, spring_count, *m);
        for (int n = 0; n < size; n++) total[n] = rates[n], stage[n] = state[n] + m->dt / 2 * rates[n];
        for (int k = 1; k < 3; k++) {
            find_rates((Cell *)stage, (Cell *)rates, count, springs, spring_count, *m);
            for (int n = 0; n < size; n++)
                total[n] += 2 * rates[n], stage[n] = state[n] + k * m->dt / 2 * rates[n];
        }
        find_rates((Cell *)stage, (Cell *)rates, count, springs, spring_count, *m);
        for (int n = 0; n < size; n++) state[n] += m->dt / 6 * (total[n] + rates[n]);
    }
}
