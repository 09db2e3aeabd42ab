/* Finds paths whose tours all need a late choice of move. tests/bench/traps.py drives it.

   It wanders among tours by reversing their ends, favouring those with a promising step, and
   searches the whole tree below each such step to see that no other move will do. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 64, MOST_LEFT = 27 };
enum { CHOICES, DETOUR, TOURS, TIED }; /* what is wanted of a step */

static const int DX[8] = {1, 2, 2, 1, -1, -2, -2, -1}, DY[8] = {2, 1, -1, -2, -2, -1, 1, 2};
typedef unsigned long long Squares;
static Squares near[MOST];
static int size, closed, home, budget;

#define BIT(square) (1ULL << (square))
#define COUNT __builtin_popcountll
#define EACH(square, set) \
    for (Squares rest = set, square; rest && (square = __builtin_ctzll(rest), 1); rest &= rest - 1)

/* The tours from `here` through all of `free`. Each step is taken from the budget. */
static int tours(int here, Squares free) {
    int found = 0;
    if (--budget < 0) return 0;
    if (!free) return !closed || near[here] & BIT(home);
    EACH(move, near[here] & free) found += tours(move, free & ~BIT(move));
    return found;
}

/* How many moves there are from `here`, or how many Warnsdorff's rule may put before `next`. */
static int score(int goal, int here, int next, Squares free) {
    int better = 0;
    if (goal == CHOICES || goal == TOURS) return COUNT(near[here] & free);
    EACH(move, near[here] & free & ~BIT(next))
        better += COUNT(near[move] & free) < COUNT(near[next] & free) + (goal == TIED);
    return better;
}

/* Whether the tree is within `steps`, and only `next` leads to a tour (or enough tours exist). */
static int holds(int goal, int wanted, int here, int next, Squares free, int steps) {
    budget = steps;
    if (goal == TOURS) return tours(here, free) >= wanted && budget > 0;
    EACH(move, near[here] & free & ~BIT(next)) if (tours(move, free & ~BIT(move))) return 0;
    return tours(next, free & ~BIT(next)) && budget > 0;
}

static void reverse(int *from, int *to) {
    for (int kept; from < to; from++, to--) kept = *from, *from = *to, *to = kept;
}

/* Join the tour's end to one of its neighbours, and reverse what lay between. */
static void rewire(int *tour) {
    int cut;
    if (rand() % 4 == 0) reverse(tour, tour + size - 1);
    do cut = rand() % size; while (!(near[tour[size - 1]] & BIT(tour[cut])));
    reverse(tour + cut + 1, tour + size - 1);
}

/* Changes `tour` until it has a step that is wanted. Gives the squares before it, or 0. */
int find(int dim, int *tour, int close, int goal, int wanted, int steps, int seed, int tries) {
    int kept[MOST], kept_best = 0, least = goal == TOURS ? 1 : wanted;
    size = dim * dim, closed = close;
    srand(seed);
    for (int s = 0; s < size; s++) {
        near[s] = 0;
        for (int j = 0; j < 8; j++) {
            int x = s / dim + DX[j], y = s % dim + DY[j];
            if (x >= 0 && y >= 0 && x < dim && y < dim) near[s] |= BIT(x * dim + y);
        }
    }
    while (tries--) {
        Squares free = 0;
        int best = 0;
        do rewire(tour); while (closed && !(near[tour[0]] & BIT(tour[size - 1])));
        if (closed) { /* start somewhere else */
            int turn = 1 + rand() % (size - 1);
            reverse(tour, tour + turn - 1), reverse(tour + turn, tour + size - 1);
        }
        home = tour[0];
        for (int given = size - 1; given > 1 && size - given <= MOST_LEFT; given--) {
            int here = tour[given - 1], next = tour[given];
            int got = score(goal, here, next, free |= BIT(next));
            if (got >= least && holds(goal, wanted, here, next, free, steps)) return given;
            if (got > best && size - given <= MOST_LEFT - 5) best = got;
        }
        if (best >= kept_best || rand() < RAND_MAX * exp(2.0 * (best - kept_best)))
            kept_best = best, memcpy(kept, tour, size * sizeof *tour);
        else
            memcpy(tour, kept, size * sizeof *tour);
    }
    return 0;
}
