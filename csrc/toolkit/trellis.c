#include "trellis.h"

void easr_trellis_clear(easr_trellis *trellis) {
    for (easr_node *node = trellis->nodes, *end = node + trellis->n_nodes; node < end; node++)
        node->extra = EASR_UNREACHED;
    trellis->nodes[0].extra = 0;
}

void easr_trellis_sweep(easr_trellis *trellis, int32_t beam) {
    easr_node *nodes = trellis->nodes;
    easr_link *links = trellis->links, *end = links + trellis->n_links, *kept = end;
    /* Backwards, a node's extra is known before the links into it are met. */
    for (const easr_link *link = end; link-- > links;) {
        easr_node *from = &nodes[link->from], *to = &nodes[link->to];
        if (to->extra == EASR_UNREACHED) continue;
        int32_t extra = to->extra + easr_since(from->cost + (uint32_t)link->cost, to->cost);
        if (extra > beam) continue;
        from->extra = easr_min(from->extra, extra);
        *--kept = *link;
    }
    for (int32_t i = 0, number = 0, n_nodes = (int32_t)trellis->n_nodes; i < n_nodes; i++)
        if (nodes[i].extra != EASR_UNREACHED) nodes[i].extra = number++;
    trellis->n_links = (uint32_t)(end - kept);
    for (; kept < end; kept++, links++) {
        *links = *kept;
        links->from = (uint32_t)nodes[links->from].extra;
        links->to = (uint32_t)nodes[links->to].extra;
    }
}

void easr_trellis_close_up(easr_trellis *trellis) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < trellis->n_nodes; i++)
        if (trellis->nodes[i].extra != EASR_UNREACHED) trellis->nodes[count++] = trellis->nodes[i];
    trellis->n_nodes = count;
}
