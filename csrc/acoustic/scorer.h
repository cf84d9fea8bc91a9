/* The streaming network as an acoustic model, with a memory from which recent costs can be had again. */
#ifndef EASR_SCORER_H
#define EASR_SCORER_H

#include "costs.h"
#include "network.h"

typedef struct {
    easr_network network;
    const easr_cost_header *header;
    uint32_t effort; /* For the costs of one step, once the other layers have run. */
    /* A ring of the last layer's inputs, which are far smaller than the costs that follow from them. */
    int8_t *past;
    uint32_t past_steps;
    uint32_t end, n_known;     /* It remembers `n_known` steps before `end`. */
    uint32_t scored, n_scored; /* The steps whose scores the network still holds. */
    const int32_t *scores_q12;
} easr_scorer;

/* `past_steps` is a power of two. */
void easr_scorer_layout(easr_scorer *scorer, easr_arena *arena, easr_span network, const easr_cost_header *header,
                        const easr_kernels *kernels, uint32_t past_steps);
void easr_scorer_reset(easr_scorer *scorer);

/* Takes the features of EASR_BATCH steps, and so learns of those from `first_step` on. The first `unready` of these
 * come from before the network's look-ahead had filled, and are left out. False if the effort ran out: call it
 * again with the same arguments. */
bool easr_scorer_run(easr_scorer *scorer, const int8_t *features, uint32_t first_step, uint32_t unready,
                     easr_effort *effort);

static inline bool easr_scorer_knows(const easr_scorer *scorer, uint32_t step) {
    return scorer->end - step - 1 < scorer->n_known;
}

/* The log likelihoods of a step that it knows. They hold until the next call. */
const int32_t *easr_scorer_scores(easr_scorer *scorer, uint32_t step);

/* Each reader goes through the steps at its own pace. Rewinding starts its phone loop afresh. */
typedef struct {
    easr_acoustic acoustic;
    easr_scorer *scorer;
    easr_phone_loop loop;
    uint32_t step;
    int16_t *costs;
} easr_scorer_reader;

void easr_scorer_reader_layout(easr_scorer_reader *reader, easr_arena *arena, easr_scorer *scorer);
/* For a model that builds on a reader: the costs that follow from other scores of its next step. */
int16_t *easr_scorer_reader_take(easr_scorer_reader *reader, const int32_t *scores_q12);

#endif
