/* Backtracking Warnsdorff search, fast enough to try all 40,320 tie orders on any board. */
#include <stdlib.h>
#include <string.h>

enum { WIDTH = LARGEST + 4, TAKEN = 1000 }; /* the compiler is given LARGEST */
enum { FIXED, OUTWARD, INWARD, RANDOM }; /* what breaks a tie before `order` does */

static const int DX[8] = {1, 2, 2, 1, -1, -2, -2, -1}, DY[8] = {2, 1, -1, -2, -2, -1, 1, 2};
static int exits[WIDTH * WIDTH], jumps[8], side, ties, patience, start, closed;

static int rank(int square) {
    int x = 2 * (square / WIDTH - 2) - side + 1, y = 2 * (square % WIDTH - 2) - side + 1;
    int far = x * x + y * y;
    int tie = ties == OUTWARD ? -far : ties == INWARD ? far : ties == RANDOM ? rand() % 5000 : 0;
    return exits[square] * 20000 + tie;
}

static int search(int here, int left) {
    int moves[8], ranks[8], n = 0;
    if (!left) {
        for (int j = 0; j < 8; j++)
            if (!closed || here + jumps[j] == start) return 1;
        return patience--, 0;
    }
    exits[here] += TAKEN;
    for (int j = 0; j < 8; j++) {
        int move = here + jumps[j];
        if (--exits[move] > TAKEN / 2) continue;
        int r = rank(move), i = n++;
        for (; i && ranks[i - 1] > r; i--) moves[i] = moves[i - 1], ranks[i] = ranks[i - 1];
        moves[i] = move, ranks[i] = r;
    }
    for (int i = 0; i < n && patience >= 0; i++)
        if (search(moves[i], left - 1)) return 1;
    for (int j = 0; j < 8; j++) exits[here + jumps[j]]++;
    exits[here] -= TAKEN;
    return patience--, 0;
}

/* Whether a tour is found from (x, y) with at most `waste` steps taken back. */
int finishes(int dim, int x, int y, const char *order, int tie_break, int close, int waste) {
    static int empty[WIDTH * WIDTH];
    if (dim != side)
        for (int s = 0; s < WIDTH * WIDTH; s++) {
            int a = s / WIDTH - 2, b = s % WIDTH - 2;
            empty[s] = a < 0 || b < 0 || a >= dim || b >= dim ? TAKEN : 0;
            for (int j = 0; j < 8; j++)
                empty[s] += a + DX[j] >= 0 && b + DY[j] >= 0 && a + DX[j] < dim && b + DY[j] < dim;
        }
    memcpy(exits, empty, sizeof exits);
    for (int j = 0; j < 8; j++) jumps[j] = DX[(int)order[j]] * WIDTH + DY[(int)order[j]];
    side = dim, ties = tie_break, closed = close, patience = waste, start = (x + 2) * WIDTH + y + 2;
    return search(start, dim * dim - 1);
}
