/* The encoder and the streaming network together, as an acoustic model for a stretch that is over. */
#ifndef EASR_SECOND_LOOK_H
#define EASR_SECOND_LOOK_H

#include "encoder.h"
#include "scorer.h"

typedef struct {
    easr_late_acoustic model;
    easr_encoder encoder;
    easr_scorer_reader first_pass;
    int32_t share_q8;  /* The encoder's, in the scores. */
    int16_t *bands_q8; /* A ring. */
    uint32_t first, n_steps;
    uint32_t window, n_done; /* Counted from `first`: where the window under way begins, and the steps finished. */
    easr_blocks outputs;     /* The encoder's, for the stretch. */
    uint32_t scored;         /* The batch that `scores_q10` holds. */
    int32_t *scores_q10, *joined_q12;
    int16_t *apart; /* Each network's own costs for a step. */
} easr_two_networks;

/* `look->encoder` views a valid network with the scorer's units. */
void easr_two_networks_layout(easr_two_networks *look, easr_arena *arena, easr_scorer *scorer, int32_t share_q8);

#endif
