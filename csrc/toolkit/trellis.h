/* All that a search has passed, in a fixed pool: a node for each state at each step, and the links between them. */
#ifndef EASR_TRELLIS_H
#define EASR_TRELLIS_H

#include "../base.h"
#include "../include/easr_toolkit.h"

#define EASR_UNREACHED INT32_MAX

typedef struct {
    uint32_t cost; /* Of the best path to it. It may wrap, since only differences count. */
    int32_t extra; /* While pruning: how much worse than its end's best the best path through it is. Then its number. */
} easr_node;

typedef struct {
    easr_node *nodes;
    easr_link *links;
    uint32_t n_nodes, n_links;
} easr_trellis;

/* To prune: clear, give the nodes that must stay an `extra`, and sweep. Each such node's `extra` is then its number. */
void easr_trellis_clear(easr_trellis *trellis);
void easr_trellis_sweep(easr_trellis *trellis, int32_t beam);
/* Moves the nodes to their new numbers, once those have been read. */
void easr_trellis_close_up(easr_trellis *trellis);

#endif
