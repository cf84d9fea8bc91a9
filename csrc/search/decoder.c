#include "decoder.h"

#define BEAM_SLACK (EASR_NAT / 2)
#define TIES 8 /* Room for tokens that go on beyond `max_active`. */

bool easr_search_options_valid(const easr_search_options *options) {
    return easr_within(options->beam, 1, EASR_COST_DEAD) && options->max_active >= 1 &&
           easr_within(options->grammar_scale_q8, 0, EASR_MAX_GRAMMAR_SCALE_Q8) &&
           easr_within(options->word_penalty, INT16_MIN, INT16_MAX) &&
           easr_within(options->stretch_slack, 0, INT16_MAX);
}

void easr_decoder_layout(easr_decoder *decoder, easr_arena *arena, const easr_graph *graph,
                         const easr_search_options *options, uint32_t max_tokens, uint32_t max_history) {
    *decoder = (easr_decoder){.graph = *graph, .options = *options, .capacity = max_tokens};
    decoder->pool = max_tokens + (options->max_active < max_tokens - TIES ? options->max_active + TIES : max_tokens);
    decoder->tokens.items = easr_arena_take(arena, decoder->pool * sizeof(easr_token));
    decoder->index.bits = (uint32_t)easr_bit_length(2 * max_tokens - 1);
    decoder->index.places = easr_arena_take(arena, easr_token_index_bytes(&decoder->index));
    decoder->pending = easr_arena_take(arena, max_tokens * sizeof *decoder->pending);
    decoder->history.records = easr_arena_take(arena, max_history * sizeof(easr_record));
    decoder->history.capacity = max_history;
}

static int32_t scaled(const easr_decoder *decoder, int16_t graph_cost) {
    return easr_scaled_cost(graph_cost, decoder->options.grammar_scale_q8);
}

static uint64_t order_of(const easr_decoder *decoder, uint32_t place) {
    return (uint64_t)decoder->tokens.items[place].state << 32 | decoder->tokens.items[place].callers;
}

static void push_pending(easr_decoder *decoder, uint32_t place) {
    uint64_t order = order_of(decoder, place);
    if (!decoder->graph.states[order >> 32].n_epsilon || order < decoder->settled) return;
    uint16_t *heap = decoder->pending;
    uint32_t at = decoder->n_pending++;
    for (; at && order_of(decoder, heap[(at - 1) / 2]) > order; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = (uint16_t)place;
}

static uint64_t pop_pending(easr_decoder *decoder) {
    uint16_t *heap = decoder->pending;
    uint32_t count = --decoder->n_pending, at = 0;
    uint64_t lowest = order_of(decoder, heap[0]), last = order_of(decoder, heap[count]);
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && order_of(decoder, heap[child + 1]) < order_of(decoder, heap[child])) child++;
        if (order_of(decoder, heap[child]) >= last) break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return lowest;
}

static const easr_token *token_at(const easr_decoder *decoder, uint32_t state, uint32_t callers) {
    uint16_t place = *easr_token_entry(&decoder->index, &decoder->tokens, state, callers);
    return place ? &decoder->tokens.items[place - 1] : NULL;
}

static void drop_worst(easr_decoder *decoder, uint32_t keep) {
    decoder->cutoff = easr_min(decoder->cutoff, easr_tokens_keep_best(&decoder->tokens, keep, decoder->pinned));
    easr_token_index_rebuild(&decoder->index, &decoder->tokens);
    decoder->n_pending = 0;
    for (uint32_t i = 0; i < decoder->tokens.count; i++) push_pending(decoder, i);
}

static bool survives(const easr_decoder *decoder, uint32_t state, int32_t cost) {
    return cost <= decoder->cutoff || state == decoder->pinned;
}

static inline void offer(easr_decoder *decoder, easr_token *token) {
    easr_token_list *tokens = &decoder->tokens;
    decoder->cutoff = easr_min(decoder->cutoff, token->cost + decoder->beam);
    uint16_t *entry = easr_token_entry(&decoder->index, tokens, token->state, token->callers);
    if (*entry) {
        easr_token_merge(&tokens->items[*entry - 1], token);
        return;
    }
    if (tokens->count == decoder->room) {
        decoder->token_overflows++;
        drop_worst(decoder, decoder->room * 5 / 8);
        if (!survives(decoder, token->state, token->cost)) return;
        entry = easr_token_entry(&decoder->index, tokens, token->state, token->callers);
    }
    tokens->items[tokens->count++] = *token;
    *entry = (uint16_t)tokens->count;
    push_pending(decoder, tokens->count - 1);
}

static void mark_paths(easr_history *history, const easr_token *token) {
    easr_history_mark(history, token->history);
    easr_history_mark(history, token->rival.history);
}

static void shorten_paths(easr_history *history, const easr_token *token) {
    easr_history_shorten(history, token->history, history->capacity / 16);
    easr_history_shorten(history, token->rival.history, 0);
}

/* Frees a good part of the history, so that reclaiming stays rare. `in_hand` is a token outside the list. */
static void reclaim_history(easr_decoder *decoder, const easr_token *in_hand) {
    easr_history *history = &decoder->history;
    const easr_token_list *tokens = &decoder->tokens;
    for (bool counted = false;; counted = true) {
        mark_paths(history, in_hand);
        for (uint32_t i = 0; i < tokens->count; i++) mark_paths(history, &tokens->items[i]);
        if (easr_history_sweep(history) > history->capacity / 8) return;
        decoder->history_overflows += !counted;
        if (tokens->count > 2) {
            drop_worst(decoder, tokens->count / 2);
            continue;
        }
        shorten_paths(history, in_hand);
        for (uint32_t i = 0; i < tokens->count; i++) shorten_paths(history, &tokens->items[i]);
    }
}

static uint32_t mix(uint32_t hash, uint32_t value) {
    hash = (hash + value + 1) * UINT32_C(0x9E3779B1);
    return hash ^ (hash >> 15);
}

static void pass_label(easr_decoder *decoder, easr_token *token, uint32_t kind, uint16_t label) {
    if (easr_history_full(&decoder->history)) reclaim_history(decoder, token);
    easr_record record = {.start = token->word_start,
                          .end = decoder->step,
                          .cost = token->word_cost,
                          .label = label,
                          .previous = token->history,
                          .worst_stretch = token->worst_stretch,
                          .kind = (uint8_t)kind};
    token->parts = (uint8_t)(token->parts + (kind != EASR_LABEL_WORD));
    token->history = easr_history_add(&decoder->history, record);
    if (kind == EASR_LABEL_WORD) {
        token->wording = mix(token->wording, label);
        token->word_start = decoder->step;
        token->word_cost = token->worst_stretch = 0;
    } else if (kind == EASR_LABEL_TAG) {
        token->meaning = mix(token->meaning, label);
    } else {
        token->meaning = mix(token->meaning, UINT32_C(0x10000) + label);
        token->intent = (uint16_t)(easr_decoder_enabled(decoder, label) ? label : label | EASR_DISABLED);
    }
}

/* Lowest state first, so that each has met all of its paths before it is left. */
static void follow_epsilons(easr_decoder *decoder) {
    while (decoder->n_pending) {
        uint64_t order = pop_pending(decoder);
        uint32_t id = (uint32_t)(order >> 32), callers = (uint32_t)order;
        decoder->settled = order + 1;
        const easr_state *state = &decoder->graph.states[id];
        const easr_arc *arc = decoder->graph.arcs + state->first_arc, *end = arc + state->n_epsilon;
        decoder->epsilons += state->n_epsilon;
        /* Looked up for each arc, since a full pool may move the token or drop it. */
        for (const easr_token *from; arc < end && (from = token_at(decoder, id, callers)); arc++) {
            uint32_t kind = easr_arc_kind(arc);
            int32_t added = scaled(decoder, arc->cost) + (kind == EASR_LABEL_WORD ? decoder->options.word_penalty : 0);
            easr_token token = *from;
            token.state = easr_arc_follow(arc, &token.callers);
            token.cost = easr_clamp(token.cost + added, -EASR_COST_DEAD, EASR_COST_DEAD);
            if (token.state >= decoder->graph.n_states || !survives(decoder, token.state, token.cost)) continue;
            if (kind == EASR_LABEL_RANK) token.rank = (uint8_t)arc->label;
            if (kind != EASR_LABEL_NONE && kind < EASR_LABEL_CALL) pass_label(decoder, &token, kind, arc->label);
            offer(decoder, &token);
        }
    }
}

static void find_best(easr_decoder *decoder) {
    const easr_token *best = decoder->tokens.items, *end = best + decoder->tokens.count;
    int32_t least = INT32_MAX;
    for (const easr_token *token = best; token < end; token++)
        if (token->cost < least) least = (best = token)->cost;
    decoder->best = decoder->tokens.count ? best : NULL;
}

static void begin_step(easr_decoder *decoder) {
    decoder->settled = decoder->tokens.count = decoder->n_pending = decoder->epsilons = 0;
    decoder->room = decoder->capacity;
    decoder->cutoff = EASR_COST_DEAD;
    memset(decoder->index.places, 0, easr_token_index_bytes(&decoder->index));
}

void easr_decoder_init(easr_decoder *decoder, uint32_t step) {
    decoder->pinned = decoder->options.keep_start ? decoder->graph.start : EASR_NO_STATE;
    decoder->step = step;
    decoder->beam = decoder->options.beam;
    decoder->base = 0;
    easr_history_reset(&decoder->history);
    begin_step(decoder);
    easr_token start = {.state = decoder->graph.start,
                        .word_start = step,
                        .history = EASR_NO_RECORD,
                        .intent = EASR_NO_INTENT,
                        .rival = {EASR_NO_RIVAL, EASR_NO_RECORD, 0}};
    offer(decoder, &start);
    follow_epsilons(decoder);
    find_best(decoder);
}

/* `token` is a copy of the one that took the step. */
static inline void take_step(const easr_decoder *decoder, easr_token *token, uint32_t label, int32_t acoustic) {
    if (label < decoder->options.n_fillers) {
        token->word_start = decoder->step;
        token->word_cost = 0;
        if (!label) return;
    } else {
        token->word_cost = (int32_t)((uint32_t)token->word_cost + (uint32_t)acoustic);
    }
    int32_t stretch = easr_clamp(token->stretch + acoustic - decoder->options.stretch_slack, 0, INT16_MAX);
    token->stretch = (int16_t)stretch;
    if (stretch > token->worst_stretch) token->worst_stretch = (int16_t)stretch;
}

/* The inner loop of the engine, so it does what `offer` does without copying the tokens that lose. */
static inline void emit(easr_decoder *decoder, const easr_token *from, int32_t so_far, const int16_t *costs) {
    const easr_state *state = &decoder->graph.states[from->state];
    const easr_arc *arc = decoder->graph.arcs + state->first_arc + state->n_epsilon;
    easr_token_list *tokens = &decoder->tokens;
    for (const easr_arc *end = decoder->graph.arcs + state[1].first_arc; arc < end; arc++) {
        int32_t acoustic = costs[arc->label], cost = so_far + scaled(decoder, arc->cost) + acoustic;
        uint32_t next = arc->next_and_kind; /* An emitting arc has no kind. */
        if (!survives(decoder, next, cost)) continue;
        uint16_t *entry = easr_token_entry(&decoder->index, tokens, next, from->callers);
        if (*entry && !easr_token_beaten(&tokens->items[*entry - 1], cost, from->intent)) {
            easr_token_note_rival(&tokens->items[*entry - 1], from, cost - tokens->items[*entry - 1].cost);
            continue;
        }
        bool has_room = !*entry && tokens->count < decoder->room;
        easr_token spare, *token = has_room ? &tokens->items[tokens->count++] : &spare;
        *token = *from;
        token->state = next;
        token->cost = cost;
        take_step(decoder, token, arc->label, acoustic);
        decoder->cutoff = easr_min(decoder->cutoff, cost + decoder->beam);
        if (has_room) {
            *entry = (uint16_t)tokens->count;
            push_pending(decoder, tokens->count - 1);
        } else if (*entry) {
            easr_token_merge(&tokens->items[*entry - 1], token);
        } else {
            offer(decoder, token);
        }
    }
}

/* Moves the tokens that go on to the end of the pool, and returns the first one's place. That is the best, for a tight
 * cutoff from the start. */
static uint32_t set_aside(easr_decoder *decoder, int32_t beam) {
    easr_token *items = decoder->tokens.items, *kept = items + decoder->pool, best = *decoder->best;
    items[decoder->best - items] = items[0];
    for (const easr_token *token = items + decoder->tokens.count - 1; token > items; token--)
        if (token->cost - best.cost <= beam || token->state == decoder->pinned) *--kept = *token;
    *--kept = best;
    return (uint32_t)(kept - items);
}

void easr_decoder_advance(easr_decoder *decoder, const int16_t *costs) {
    const easr_token *best = decoder->best;
    int32_t beam = decoder->beam = decoder->options.beam;
    if (decoder->tokens.count > decoder->options.max_active) {
        /* What the count allows now is also about what will be kept of the next step. */
        beam = easr_min(beam, easr_tokens_cost_at_rank(&decoder->tokens, decoder->options.max_active) - best->cost);
        decoder->beam = easr_min(beam + BEAM_SLACK, decoder->beam);
    }
    int32_t base = best ? best->cost : 0;
    uint32_t at = best ? set_aside(decoder, beam) : decoder->pool;
    decoder->step++;
    decoder->base += base;
    begin_step(decoder);
    for (; at < decoder->pool; at++) {
        const easr_token *token = &decoder->tokens.items[at];
        decoder->room = at < decoder->capacity ? at : decoder->capacity;
        emit(decoder, token, easr_min(token->cost - base, EASR_COST_DEAD), costs);
    }
    decoder->room = decoder->capacity;
    follow_epsilons(decoder);
    find_best(decoder);
}

const easr_token *easr_decoder_token_at(const easr_decoder *decoder, uint32_t state) {
    return token_at(decoder, state, 0);
}

const easr_token *easr_decoder_best(const easr_decoder *decoder) { return decoder->best; }

bool easr_decoder_best_final(const easr_decoder *decoder, easr_token *best) {
    bool found = false;
    for (uint32_t i = 0; i < decoder->tokens.count; i++) {
        int16_t final_cost = decoder->graph.states[decoder->tokens.items[i].state].final_cost;
        if (final_cost == EASR_NOT_FINAL) continue;
        easr_token token = decoder->tokens.items[i];
        token.cost += scaled(decoder, final_cost);
        if (found)
            easr_token_merge(best, &token);
        else
            *best = token;
        found = true;
    }
    return found;
}

int32_t easr_decoder_path(const easr_decoder *decoder, uint16_t last, const easr_record **path, size_t capacity) {
    const easr_record *records = decoder->history.records;
    size_t length = 0;
    for (uint16_t at = last; at != EASR_NO_RECORD; at = records[at].previous)
        if (records[at].kind == EASR_RECORD_LOST || ++length > capacity) return -1;
    size_t place = length;
    for (uint16_t at = last; at != EASR_NO_RECORD; at = records[at].previous) path[--place] = &records[at];
    return (int32_t)length;
}
