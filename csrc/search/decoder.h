/* Token passing over a graph, one step of costs at a time, in fixed memory. */
#ifndef EASR_DECODER_H
#define EASR_DECODER_H

#include "graph.h"
#include "history.h"
#include "tokens.h"

/* Costs are re-based at each step, and nothing is kept beyond this distance from the best. */
#define EASR_COST_DEAD (INT32_C(1) << 28)
#define EASR_MAX_GRAMMAR_SCALE_Q8 (16 * 256)
_Static_assert(EASR_COST_DEAD <= INT32_MAX / 6, "the difference of two tokens, each past an arc and a step, must fit");

typedef struct {
    int32_t beam;        /* Up to EASR_COST_DEAD, which prunes nothing. */
    uint32_t max_active; /* At least 1. */
    int32_t grammar_scale_q8;
    int32_t word_penalty;
    int32_t stretch_slack; /* What a step may cost without adding to a stretch. */
    uint32_t n_fillers;    /* Costs below this index belong to no word. The first lies outside the sentence too. */
    uint32_t keep_start;   /* If not 0 the start state is never pruned, so that a sentence can begin at any step. */
} easr_search_options;

typedef struct {
    easr_graph graph;
    easr_search_options options;
    const uint32_t *enabled; /* A bit for each intent, or NULL for all. Disabled ones still compete, and lose ties. */
    uint32_t capacity, pinned;
    /* One pool holds both steps. Those that go on move to its end, and the new ones fill it from its start. */
    easr_token_list tokens;
    uint32_t pool, room; /* How many places it has, and how many the new ones may take by now. */
    easr_token_index index;
    easr_history history;
    uint16_t *pending; /* A heap of the tokens whose epsilon arcs are still to be followed. */
    uint32_t n_pending;
    uint64_t settled; /* Those that come before this in the heap's order have had theirs followed. */
    const easr_token *best;
    uint32_t epsilons;    /* The arcs of that kind that were tried in the last step. */
    int32_t beam, cutoff; /* Of the step under way. */
    uint32_t step;
    int64_t base; /* What re-basing has taken off the tokens' costs. */
    uint32_t token_overflows, history_overflows;
} easr_decoder;

static inline bool easr_decoder_enabled(const easr_decoder *decoder, uint32_t intent) {
    return !decoder->enabled || (decoder->enabled[intent / 32] >> intent % 32 & 1);
}

/* Of its next step, going by the last. */
static inline uint32_t easr_decoder_effort(const easr_decoder *decoder) {
    return 600 * decoder->tokens.count + 300 * decoder->epsilons;
}

/* What that step may take beyond it: at once, a search can grow to three tokens for each that may go on. */
static inline uint32_t easr_decoder_risk(const easr_decoder *decoder) {
    return 1300 * (uint32_t)easr_max(3 * (int32_t)decoder->options.max_active - (int32_t)decoder->tokens.count, 0);
}

bool easr_search_options_valid(const easr_search_options *options);

/* Takes pools of 8 to 16384 tokens and 8 to 65535 records from the arena. */
void easr_decoder_layout(easr_decoder *decoder, easr_arena *arena, const easr_graph *graph,
                         const easr_search_options *options, uint32_t max_tokens, uint32_t max_history);
/* Begins a search, on a graph that may have been changed. `step` is the number of the first step to come. */
void easr_decoder_init(easr_decoder *decoder, uint32_t step);
void easr_decoder_advance(easr_decoder *decoder, const int16_t *costs);

/* The cheapest token, or NULL if none lives. */
const easr_token *easr_decoder_best(const easr_decoder *decoder);
/* Copies out the cheapest token in a final state, with the final cost added. False if no final state was reached. */
bool easr_decoder_best_final(const easr_decoder *decoder, easr_token *best);
const easr_token *easr_decoder_token_at(const easr_decoder *decoder, uint32_t state);

/* Writes the records up to `last`, oldest first, and returns their number; or -1 if they are not all remembered or do
 * not fit. */
int32_t easr_decoder_path(const easr_decoder *decoder, uint16_t last, const easr_record **path, size_t capacity);

#endif
