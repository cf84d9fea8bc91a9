/* Token passing that keeps its trellis. The engine's decoder carries evidence in its tokens instead, and forgets. */
#include "search.h"

#include "../acoustic/matrix.h"
#include "../bundle/bundle.h"
#include "../search/graph.h"
#include "trellis.h"

#define DEAD (2 * EASR_FST_WIDEST)
/* As Kaldi's beam_delta, so that a count's cutoff does not starve the next step. */
#define BEAM_SLACK (EASR_NAT / 2)
#define LARGEST_PENALTY (1024 * EASR_NAT)
#define SWEEP_EVERY 32768 /* Links. Sweeping this often keeps them in the cache. */

/* The inner loop is compiled apart for graphs with no shared parts, which would otherwise pay for them. */
#if defined(__GNUC__)
#define SPECIALISED __attribute__((always_inline)) static inline
#else
#define SPECIALISED static inline
#endif

#define CALLED_BITS 17
#define MOST_CALLED (1 << (CALLED_BITS - 1)) /* Tokens in the shared parts of a graph, where a state may have many. */

typedef struct {
    uint32_t state, callers;
    int32_t cost;     /* Less `base`. */
    uint32_t sibling; /* The place of the token made before it in its state, or EASR_FST_NONE. */
} token;

struct easr_search {
    easr_graph graph;
    uint32_t n_columns, step;
    easr_search_config config;
    easr_trellis trellis;
    token *tokens, *previous; /* Those of a step have the trellis's last nodes, in the same order. */
    uint32_t n_tokens, first_node;
    /* By state: `serial` plus the place of its newest token, if that is one of this step's. As `serial` only grows, an
     * old entry fails the first test, and the second is never mispredicted. */
    uint32_t *place_of, serial;
    uint32_t *called, n_called; /* A hash table of the places of tokens that have callers, each plus 1. */
    /* A bit for each state whose epsilon arcs are still to be followed, and one for each 64 of those. */
    uint64_t *pending;
    uint32_t pending_words;
    int32_t *ranked;
    int16_t *row;
    uint32_t base, sweep_at, tightenings;
    int32_t cutoff, beam, lattice_beam;
    bool shared; /* The graph has calls. */
    bool full, no_tokens;
};

easr_fst easr_bundle_commands(const easr_bundle *bundle) {
    easr_span section = easr_bundle_section(bundle, EASR_SECTION_COMMAND_GRAPH);
    return (easr_fst){section.bytes, section.size};
}

static bool config_valid(const easr_search_config *config) {
    return easr_within(config->beam, 1, EASR_FST_WIDEST) && easr_within(config->word_beam, 1, EASR_FST_WIDEST) &&
           easr_within(config->lattice_beam, 0, EASR_FST_WIDEST) && config->max_active &&
           config->min_active <= config->max_active && easr_within(config->grammar_scale_q8, 0, 32 * 256) &&
           easr_within(config->word_penalty, -LARGEST_PENALTY, LARGEST_PENALTY) && config->max_links >= 64 &&
           config->max_links <= UINT32_C(1) << 28;
}

static bool has_calls(const easr_graph *graph) {
    for (uint32_t i = graph->states[0].first_arc; i < graph->states[graph->n_states].first_arc; i++)
        if (easr_arc_kind(&graph->arcs[i]) == EASR_LABEL_CALL) return true;
    return false;
}

static size_t layout(easr_search *search, void *memory, const easr_fst *fst, uint32_t n_columns,
                     const easr_search_config *config) {
    easr_arena arena = {memory, 0};
    easr_graph graph = easr_graph_view(fst->bytes);
    size_t n_states = graph.n_states, most_called = has_calls(&graph) ? MOST_CALLED : 0,
           n_tokens = n_states + most_called;
    /* On a 32-bit system the sizes below could wrap. A token takes less than three links and their nodes. */
    if (config->max_links + UINT64_C(3) * n_tokens > SIZE_MAX / 2 / (sizeof(easr_link) + sizeof(easr_node))) return 0;
    easr_arena_take(&arena, sizeof *search);
    *search = (easr_search){.graph = graph,
                            .n_columns = n_columns,
                            .config = *config,
                            .shared = most_called,
                            .pending_words = graph.n_states / 64 + 1};
    search->tokens = easr_arena_take(&arena, n_tokens * sizeof(token));
    search->previous = easr_arena_take(&arena, n_tokens * sizeof(token));
    search->row = easr_arena_take(&arena, n_columns * sizeof(int16_t));
    search->ranked = easr_arena_take(&arena, n_tokens * sizeof(int32_t));
    search->place_of = easr_arena_take(&arena, n_states * sizeof(uint32_t));
    search->called = easr_arena_take(&arena, 2 * most_called * sizeof(uint32_t));
    search->pending = easr_arena_take(&arena, (search->pending_words + n_states / 4096 + 1) * sizeof(uint64_t));
    /* The links into the end have room of their own. */
    search->trellis.links = easr_arena_take(&arena, (config->max_links + n_tokens) * sizeof(easr_link));
    search->trellis.nodes = easr_arena_take(&arena, (config->max_links + 2) * sizeof(easr_node));
    return arena.used;
}

size_t easr_search_size(const easr_fst *graph, uint32_t n_columns, const easr_search_config *config) {
    const easr_label_counts counts = {n_columns, EASR_FOREIGN_WORDS, UINT32_MAX, UINT32_MAX};
    easr_search unused;
    bool valid =
        !((uintptr_t)graph->bytes % sizeof(uint32_t)) && easr_graph_valid(graph->bytes, graph->n_bytes, &counts);
    return valid && n_columns <= UINT16_MAX + 1 && config_valid(config)
               ? layout(&unused, NULL, graph, n_columns, config)
               : 0;
}

easr_status easr_search_init(easr_search **out, void *memory, size_t n_bytes, const easr_fst *graph, uint32_t n_columns,
                             const easr_search_config *config) {
    size_t needed = easr_search_size(graph, n_columns, config);
    if (!needed) return EASR_ERR_ARGUMENT;
    if (!memory || n_bytes < needed || (uintptr_t)memory % EASR_ALIGNMENT) return EASR_ERR_MEMORY;
    easr_search *search = *out = memory;
    layout(search, memory, graph, n_columns, config);
    memset(search->place_of, 0, (size_t)((uint8_t *)search->trellis.links - (uint8_t *)search->place_of));

    easr_search_restart(search);
    return EASR_OK;
}

static inline uint32_t newest_in(const easr_search *search, uint32_t state) {
    uint32_t place = search->place_of[state] - search->serial;
    return place < search->n_tokens && search->tokens[place].state == state ? place : EASR_FST_NONE;
}

SPECIALISED uint32_t *called_entry(const easr_search *search, uint32_t state, uint32_t callers) {
    uint32_t at = (state + callers * UINT32_C(0x85EBCA6B)) * UINT32_C(0x9E3779B1) >> (32 - CALLED_BITS);
    for (; search->called[at]; at = (at + 1) % (2 * MOST_CALLED)) {
        const token *other = &search->tokens[search->called[at] - 1];
        if (other->state == state && other->callers == callers) break;
    }
    return &search->called[at];
}

/* Its place, or EASR_FST_NONE. */
SPECIALISED uint32_t find_token(const easr_search *search, uint32_t state, uint32_t callers, bool shared) {
    if (shared && callers) return *called_entry(search, state, callers) - 1;
    uint32_t place = newest_in(search, state);
    while (shared && place != EASR_FST_NONE && search->tokens[place].callers) place = search->tokens[place].sibling;
    return place;
}

SPECIALISED uint32_t new_token(easr_search *search, uint32_t state, uint32_t callers, int32_t cost, bool shared) {
    search->tokens[search->n_tokens] = (token){state, callers, cost, shared ? newest_in(search, state) : EASR_FST_NONE};
    if (shared && callers) {
        *called_entry(search, state, callers) = search->n_tokens + 1;
        search->n_called++;
    }
    if (search->graph.states[state].n_epsilon) {
        search->pending[state / 64] |= UINT64_C(1) << state % 64;
        search->pending[search->pending_words + state / 4096] |= UINT64_C(1) << state / 64 % 64;
    }
    search->place_of[state] = search->serial + search->n_tokens;
    return search->n_tokens++;
}

static void forget_tokens(easr_search *search) {
    if (search->n_called) memset(search->called, 0, 2 * MOST_CALLED * sizeof *search->called);
    search->serial += search->n_tokens;
    search->n_tokens = search->n_called = 0;
    search->full = search->no_tokens = false;
}

SPECIALISED void arrive(easr_search *search, easr_link link, uint32_t state, uint32_t callers, int32_t total,
                        bool shared) {
    uint32_t place = find_token(search, state, callers, shared);
    bool is_new = place == EASR_FST_NONE;
    if (!is_new && total - search->tokens[place].cost >= search->lattice_beam) return;
    if (search->trellis.n_links == search->config.max_links || (shared && callers && search->n_called == MOST_CALLED)) {
        search->no_tokens = search->n_called == MOST_CALLED;
        search->full = true;
        return;
    }
    if (is_new) place = new_token(search, state, callers, total, shared);
    search->tokens[place].cost = easr_min(search->tokens[place].cost, total);
    search->cutoff = easr_min(search->cutoff, total + search->beam);
    link.to = search->first_node + place;
    search->trellis.links[search->trellis.n_links++] = link;
}

/* The inner loop. `source` is the token of the node `from`, and only its emitting arcs need `costs`. */
SPECIALISED void follow(easr_search *search, uint32_t from, token source, bool emitting, const int16_t *costs,
                        bool shared) {
    const easr_state *state = &search->graph.states[source.state];
    uint32_t first_emitting = state->first_arc + state->n_epsilon, end = emitting ? state[1].first_arc : first_emitting;
    for (uint32_t i = emitting ? first_emitting : state->first_arc; i < end; i++) {
        const easr_arc *arc = &search->graph.arcs[i];
        int32_t limit = search->cutoff;
        int32_t cost =
            (emitting ? costs[arc->label] : 0) + easr_scaled_cost(arc->cost, search->config.grammar_scale_q8);
        if (easr_arc_kind(arc) == EASR_LABEL_WORD) {
            cost += search->config.word_penalty;
            limit -= easr_max(search->config.beam - search->config.word_beam, 0);
        }
        int32_t total = source.cost + cost;
        if (total > limit || total < -DEAD) continue;
        uint32_t callers = source.callers, next = emitting ? easr_arc_next(arc) : easr_arc_follow(arc, &callers);
        if (emitting || next < search->graph.n_states)
            arrive(search, (easr_link){from, 0, i, cost, search->step}, next, callers, total, shared);
    }
}

static uint32_t lowest_bit(uint64_t bits) { return (uint32_t)easr_bit_length(bits & (~bits + 1)) - 1; }

/* Lowest state first, so that each has met all of its paths before it is left. */
SPECIALISED void follow_epsilons(easr_search *search, bool shared) {
    uint64_t *summary = search->pending + search->pending_words;
    for (uint32_t group = 0; group <= search->graph.n_states / 4096; group++) {
        while (summary[group]) {
            uint32_t word = 64 * group + lowest_bit(summary[group]), id = 64 * word + lowest_bit(search->pending[word]);
            if (!(search->pending[word] &= search->pending[word] - 1)) summary[group] &= summary[group] - 1;
            for (uint32_t at = search->place_of[id] - search->serial; at != EASR_FST_NONE;
                 at = search->tokens[at].sibling)
                if (search->tokens[at].cost <= search->cutoff)
                    follow(search, search->first_node + at, search->tokens[at], false, NULL, shared);
        }
    }
}

static void close_step(easr_search *search) {
    search->trellis.n_nodes = search->first_node + search->n_tokens;
    easr_node *nodes = search->trellis.nodes + search->first_node;
    for (uint32_t i = 0, count = search->n_tokens, base = search->base; i < count; i++)
        nodes[i].cost = base + (uint32_t)search->tokens[i].cost;
}

void easr_search_restart(easr_search *search) {
    search->trellis.n_links = search->first_node = search->step = search->base = search->tightenings = 0;
    forget_tokens(search);
    search->sweep_at = SWEEP_EVERY;
    search->lattice_beam = search->config.lattice_beam;
    search->cutoff = search->beam = search->config.min_active ? EASR_FST_WIDEST : search->config.beam;
    new_token(search, search->graph.start, 0, 0, true);
    follow_epsilons(search, true);
    close_step(search);
}

/* The value that has `rank` below it. Reorders the values. */
static int32_t at_rank(int32_t *values, int32_t count, int32_t rank) {
    for (int32_t low = 0, high = count - 1; low < high;) {
        int32_t pivot = values[rank], i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot) i++;
            while (values[j] > pivot) j--;
            if (i > j) break;
            int32_t held = values[i];
            values[i++] = values[j];
            values[j--] = held;
        }
        if (j < rank) low = i;
        if (rank < i) high = j;
    }
    return values[rank];
}

static int32_t cost_at_rank(easr_search *search, uint32_t rank) {
    for (uint32_t i = 0; i < search->n_tokens; i++) search->ranked[i] = search->tokens[i].cost;
    return at_rank(search->ranked, (int32_t)search->n_tokens, (int32_t)rank);
}

/* How far behind the best a token may be and still go on. */
static int32_t beam_for(easr_search *search, int32_t best) {
    const easr_search_config *config = &search->config;
    uint32_t within = 0;
    for (uint32_t i = 0; i < search->n_tokens; i++) within += search->tokens[i].cost - best <= config->beam;
    if (within > config->max_active) return cost_at_rank(search, config->max_active - 1) - best;
    if (within >= config->min_active) return config->beam;
    if (search->n_tokens < config->min_active) return EASR_FST_WIDEST;
    return easr_min(cost_at_rank(search, config->min_active - 1) - best, EASR_FST_WIDEST);
}

/* Keeps the tokens that cost at most `limit`, and what lies within the lattice beam of the paths to them. */
static void sweep(easr_search *search, int32_t limit) {
    easr_trellis *trellis = &search->trellis;
    easr_node *nodes = trellis->nodes + search->first_node;
    easr_trellis_clear(trellis);
    for (uint32_t i = 0; i < search->n_tokens; i++)
        if (search->tokens[i].cost <= limit) nodes[i].extra = 0;
    easr_trellis_sweep(trellis, search->lattice_beam);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < search->n_tokens; i++)
        if (nodes[i].extra != EASR_UNREACHED) search->tokens[kept++] = search->tokens[i];
    easr_trellis_close_up(trellis);
    search->n_tokens = kept;
    search->first_node = trellis->n_nodes - kept;
    search->sweep_at = 2 * trellis->n_links + SWEEP_EVERY;
}

/* Works on a copy of the search, which no store to a token can change, so that its fields stay in registers. */
SPECIALISED uint32_t pass_tokens(easr_search *search, const token *from, uint32_t count, uint32_t best, int32_t beam,
                                 const int16_t *costs, bool shared) {
    easr_search own = *search;
    uint32_t active = 1, first_node = own.first_node - count, *places = (uint32_t *)own.ranked;
    int32_t base = from[best].cost;
    /* The best first, for a tight cutoff from the start. The rest are picked with no branch to mispredict. */
    places[0] = best;
    for (uint32_t n = 1; n < count; n++) {
        places[active] = n == best ? 0 : n;
        active += from[places[active]].cost - base <= beam;
    }
    for (uint32_t n = 0; n < active; n++) {
        token source = from[places[n]];
        source.cost -= base;
        follow(&own, first_node + places[n], source, true, costs, shared);
    }
    follow_epsilons(&own, shared);
    *search = own;
    return active;
}

/* One step, of the tokens within `beam` of `best`. If the links run out, it is undone. Returns how many went on. */
static uint32_t take_step(easr_search *search, const int16_t *costs, uint32_t best, int32_t beam) {
    token *from = search->tokens;
    uint32_t count = search->n_tokens, first_node = search->first_node, n_links = search->trellis.n_links;
    int32_t base = from[best].cost;
    search->tokens = search->previous;
    search->first_node += count;
    search->step++;
    forget_tokens(search);
    search->cutoff = DEAD;
    search->beam = beam == search->config.beam ? beam : beam + BEAM_SLACK;
    uint32_t active = search->shared ? pass_tokens(search, from, count, best, beam, costs, true)
                                     : pass_tokens(search, from, count, best, beam, costs, false);
    if (search->full || !search->n_tokens) {
        search->step--;
        search->tokens = from;
        search->n_tokens = count;
        search->first_node = first_node;
        search->trellis.n_links = n_links;
        return 0;
    }
    search->previous = from;
    search->base += (uint32_t)base;
    close_step(search);
    return active;
}

static uint32_t best_token(const easr_search *search) {
    uint32_t best = 0;
    int32_t least = search->tokens[0].cost;
    for (uint32_t i = 1; i < search->n_tokens; i++)
        if (search->tokens[i].cost < least) least = search->tokens[best = i].cost;
    return best;
}

/* The costs that the tokens which cost at most `limit` will read. */
static void mark_active(const easr_search *search, int32_t limit, uint8_t *active, uint32_t n_costs) {
    memset(active, 0, n_costs);
    for (const token *one = search->tokens; one < search->tokens + search->n_tokens; one++) {
        const easr_state *state = &search->graph.states[one->state];
        for (uint32_t i = state->first_arc + state->n_epsilon; i < state[1].first_arc && one->cost <= limit; i++)
            active[search->graph.arcs[i].label] = 1;
    }
}

static easr_search_trace advance(easr_search *search, easr_acoustic *model, uint8_t *wanted) {
    uint32_t best = best_token(search);
    int32_t least = search->tokens[best].cost, beam = beam_for(search, least);
    if (wanted) mark_active(search, least + beam, wanted, model->n_costs);
    const int16_t *costs = model->next(model, wanted);
    if (!costs) return (easr_search_trace){0, beam};
    for (bool swept = false;; swept = true) {
        if (swept || search->trellis.n_links > search->sweep_at) {
            sweep(search, least + beam);
            best = best_token(search);
        }
        /* A pool that stays nearly full would be swept at every step. */
        bool crowded = swept && search->lattice_beam && search->trellis.n_links > search->config.max_links / 4 * 3;
        uint32_t active = crowded ? 0 : take_step(search, costs, best, beam);
        if (active || !(search->full || crowded) || (swept && !beam && !search->lattice_beam))
            return (easr_search_trace){active, beam};
        if (!swept) continue;
        search->tightenings++;
        if (search->lattice_beam && !(search->no_tokens && beam))
            search->lattice_beam = search->lattice_beam / 4 * 3;
        else
            beam = beam / 4 * 3;
    }
}

uint32_t easr_search_run(easr_search *search, easr_acoustic *model, uint8_t *active, uint32_t n_steps,
                         easr_search_trace *trace) {
    if (model->n_costs < search->n_columns) return 0;
    for (uint32_t step = 0; step < n_steps; step++) {
        easr_search_trace taken = advance(search, model, active);
        if (!taken.active) return step;
        if (trace) trace[step] = taken;
    }
    return n_steps;
}

uint32_t easr_search_advance(easr_search *search, const int16_t *costs, uint32_t n_steps, easr_search_trace *trace) {
    easr_matrix matrix;
    easr_matrix_init(&matrix, costs, n_steps, search->n_columns, search->row);
    return easr_search_run(search, &matrix.acoustic, NULL, n_steps, trace);
}

easr_lattice easr_search_finish(easr_search *search) {
    easr_trellis *trellis = &search->trellis;
    bool partial = true;
    for (uint32_t i = 0; i < search->n_tokens; i++)
        partial &= search->graph.states[search->tokens[i].state].final_cost == EASR_NOT_FINAL;
    uint32_t end = trellis->n_nodes++;
    int32_t least = INT32_MAX;
    for (uint32_t i = 0; i < search->n_tokens; i++) {
        int16_t final_cost = search->graph.states[search->tokens[i].state].final_cost;
        if (!partial && final_cost == EASR_NOT_FINAL) continue;
        int32_t cost = partial ? 0 : easr_scaled_cost(final_cost, search->config.grammar_scale_q8);
        int32_t total = search->tokens[i].cost + cost;
        if (total < least + (int64_t)search->lattice_beam)
            trellis->links[trellis->n_links++] =
                (easr_link){search->first_node + i, end, EASR_FST_NONE, cost, search->step};
        least = easr_min(least, total);
    }
    trellis->nodes[end].cost = search->base + (uint32_t)least;
    easr_trellis_clear(trellis);
    trellis->nodes[end].extra = 0;
    easr_trellis_sweep(trellis, search->lattice_beam);
    easr_trellis_close_up(trellis);
    return (easr_lattice){trellis->links, trellis->n_links,     trellis->n_nodes,
                          partial,        search->lattice_beam, search->tightenings};
}
