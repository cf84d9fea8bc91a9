/* The seam between an acoustic model and whatever searches or judges with it. A model's own struct begins with one of
 * these. */
#ifndef EASR_ACOUSTIC_H
#define EASR_ACOUSTIC_H

#include "../base.h"

/* A bundle's costs are, for each step: anything; the network's units, silence first; each phone state in its best
 * context; and last any speech, for wildcards. */
#define EASR_COST_ANYTHING 0
#define EASR_COST_SILENCE 1
#define EASR_STATES_PER_PHONE 3

/* A step in which silence fits this much worse than the best unit is speech. */
#define EASR_SPEECH (3 * EASR_NAT / 2)

typedef struct {
    int32_t speech; /* How much worse silence fits than the best unit. */
    int32_t blur;   /* How many phone states fit nearly as well as the best: few in clear speech, many in noise. */
} easr_step_summary;

typedef struct easr_acoustic easr_acoustic;

struct easr_acoustic {
    uint32_t n_costs;
    /* The costs of the next step, or NULL if there is none yet. They are the caller's until the next call. `active` is
     * NULL, or has a byte for each cost, and a model may leave out the costs whose byte is 0. */
    int16_t *(*next)(easr_acoustic *model, const uint8_t *active);
    /* Makes `step` the next one. False if the model does not remember it. */
    bool (*rewind)(easr_acoustic *model, uint32_t step);
    easr_step_summary summary; /* Of the step last given. Only the engine reads it. */
    uint32_t effort;           /* What `next` takes on average, as easr_spend counts it. Likewise. */
};

/* A model that scores only the stretch that it is asked for, once all of that has been heard. */
typedef struct easr_late_acoustic easr_late_acoustic;

struct easr_late_acoustic {
    easr_acoustic acoustic; /* Rewinding does whatever work is left. */
    /* Takes the bands of each step, as it is heard. */
    void (*hear)(easr_late_acoustic *model, uint32_t step, const int16_t *bands_q8);
    /* Forgets the last stretch, and begins on the steps from `first` to before `end`. */
    void (*begin)(easr_late_acoustic *model, uint32_t first, uint32_t end);
    /* Does a bounded share of the work. */
    void (*work)(easr_late_acoustic *model);
};

#endif
