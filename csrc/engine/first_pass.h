/* What was heard, to costs: the network, and when it may sleep. */
#ifndef EASR_FIRST_PASS_H
#define EASR_FIRST_PASS_H

#include "../acoustic/scorer.h"
#include "front_end.h"

typedef struct {
    easr_front_end front_end;
    easr_scorer scorer;
    easr_scorer_reader live, again; /* For the searches, and for the judges. */
    /* It follows the front end a frame at a time, and is `lag` frames behind. */
    uint32_t lag, n_frames;
    uint64_t steps, next_scored; /* While asleep, the steps between these two are the pre-roll. */
    uint32_t warm_up;            /* Outputs to come that describe steps before the start, or before a sleep. */
    int32_t unspoken;            /* Steps since the network last heard speech, up to the hangover. */
    bool asleep;
    uint32_t loud; /* A bit for each recent step, newest lowest. */
} easr_first_pass;

void easr_first_pass_layout(easr_first_pass *pass, easr_arena *arena, const easr_bundle *bundle,
                            const easr_config *config);
void easr_first_pass_reset(easr_first_pass *pass);

/* How many more steps may be heard before one takes the place of a step that is still to be scored. */
static inline uint32_t easr_first_pass_room(const easr_first_pass *pass) {
    return pass->front_end.queue_steps - (uint32_t)(pass->front_end.steps - pass->next_scored);
}

/* Moves on by one of the frames that it lags. If that ends a step, returns its note. */
const easr_step_note *easr_first_pass_follow(easr_first_pass *pass, bool may_sleep);

/* The steps of a batch are handed out one by one, and a batch begins only when all of its steps have been heard. */
static inline bool easr_first_pass_waiting(const easr_first_pass *pass) {
    return !pass->asleep && pass->next_scored < pass->steps - pass->steps % EASR_BATCH;
}

/* Runs the network towards the waiting step, while there is effort left. True once it has got there. */
bool easr_first_pass_prepare(easr_first_pass *pass, easr_effort *effort);
/* Then gives the step's costs, and its number. NULL while the network is warming up. */
int16_t *easr_first_pass_score(easr_first_pass *pass, uint64_t *step);

/* Whether a step from `step` on was loud. */
bool easr_first_pass_sound_since(const easr_first_pass *pass, uint64_t step);

#endif
