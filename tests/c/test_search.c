/* The toolkit's search stays inside tiny pools, on random graphs with extreme costs, and its lattices are whole. */
#include "include/easr_toolkit.h"
#include "support.h"

enum { STATES = 200, ARCS_EACH = 5, COLUMNS = 8, STEPS = 120 };

static void check_lattice(const easr_lattice *lattice) {
    bool *left = calloc(lattice->n_nodes, 1), *entered = calloc(lattice->n_nodes, 1);
    for (const easr_link *link = lattice->links; link < lattice->links + lattice->n_links; link++) {
        CHECK(link->from < lattice->n_nodes && link->to < lattice->n_nodes);
        CHECK((!link->from || entered[link->from]) && !left[link->to]);
        left[link->from] = entered[link->to] = true;
    }
    for (uint32_t node = 0; node + 1 < lattice->n_nodes; node++) CHECK(left[node] && entered[node + 1]);
    uint32_t *keys = calloc(lattice->n_links, 4), ends[5], room = (uint32_t)random_between(1, 3000);
    for (uint32_t i = 0; i < lattice->n_links; i++) keys[i] = lattice->links[i].arc % 3;
    easr_path_entry *entries = allocate(easr_nbest_size(lattice, room));
    uint32_t found = easr_nbest(lattice, keys, entries, room, ends, 5);
    CHECK(found || room <= lattice->n_links);
    for (uint32_t i = 1; i < found; i++) CHECK(entries[ends[i - 1]].cost <= entries[ends[i]].cost);
    free(left), free(entered), free(keys), free(entries);
}

int main(void) {
    static easr_fst_state states[STATES + 1];
    static easr_fst_arc arcs[STATES * ARCS_EACH];
    static int32_t costs[STEPS * COLUMNS];
    uint32_t tightenings = 0, finished = 0;
    for (int round = 0; round < 90; round++) {
        int32_t range = (int32_t[]){0, 3000, EASR_FST_MOST_COST}[round % 3];
        for (int id = 0; id <= STATES; id++) {
            uint32_t first = (uint32_t)id * ARCS_EACH, n_epsilon = id < STATES - 1 ? random_bits() % 3 : 0;
            states[id] = (easr_fst_state){first, first + n_epsilon, id % 7 ? EASR_FST_NOT_FINAL : range};
            for (uint32_t i = 0; i < ARCS_EACH && id < STATES; i++)
                arcs[first + i] =
                    (easr_fst_arc){(uint32_t)random_between(i < n_epsilon ? id + 1 : 0, STATES - 1),
                                   random_bits() % COLUMNS, random_bits() & 1, random_between(-range, range)};
        }
        for (int i = 0; i < STEPS * COLUMNS; i++) costs[i] = random_between(-range, range) * (round % 5 ? 1 : 400);
        easr_fst graph = {STATES, COLUMNS, 0, states, arcs};
        int32_t beam = round & 1 ? EASR_FST_WIDEST : 5000;
        easr_search_config config = {beam,
                                     beam / 2,
                                     round & 2 ? beam : 0,
                                     (uint32_t)random_between(5, 300),
                                     random_bits() % 5,
                                     round & 4 ? 32 * 256 : 256,
                                     range,
                                     (uint32_t)random_between(64, 4000)};
        size_t size = easr_search_size(&graph, &config);
        void *memory = allocate(size);
        easr_search *search;
        CHECK(easr_search_init(&search, memory, size - 1, &graph, &config) == EASR_ERR_MEMORY);
        CHECK(easr_search_init(&search, memory, size, &graph, &config) == EASR_OK);
        finished += easr_search_advance(search, costs, STEPS, NULL) == STEPS;
        easr_lattice lattice = easr_search_finish(search);
        tightenings += lattice.tightenings;
        check_lattice(&lattice);
        arcs[0].next = STATES;
        CHECK(!easr_search_size(&graph, &config));
        free(memory);
    }
    CHECK(tightenings > 0 && finished > 45);
}
