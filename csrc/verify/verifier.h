/* What judging needs, of wake phrases and of commands alike: the recent past, and ways to hear it again. */
#ifndef EASR_VERIFIER_H
#define EASR_VERIFIER_H

#include "../bundle/decoys.h"
#include "timeline.h"

/* How far a word has got against its rivals. */
typedef struct {
    bool under_way;
    uint32_t step;
    int32_t base; /* What the next step takes off the paths; or a wildcard's margin so far. */
    int16_t paths[EASR_MAX_DECOY_STATES];
} easr_contest;

typedef struct {
    const easr_settings *settings;
    const easr_tag *tags;
    const uint8_t *word_phones, *decoys;
    const easr_triphones *triphones; /* Or NULL. */
    const uint16_t *pauses;          /* For each intent, or NULL. */
    uint16_t sensitivity;
    uint16_t *of_phrases, *of_intents; /* Their own sensitivities, or EASR_DEFAULT_SENSITIVITY. */
    easr_timeline timeline;
    easr_acoustic *first_pass;
    easr_late_acoustic *second_look; /* Or NULL. */
    const easr_look_settings *look_settings;
    uint32_t look_first, look_end; /* The stretch that it has been given. They are equal if there is none. */
    uint64_t steps_looked_at;
    /* When the effort runs out, whatever hears the past again sets `unfinished` and returns, and so do its callers,
     * whose results then mean nothing. The same calls are made again later, and go on from there. */
    easr_effort effort;
    bool unfinished;
    easr_contest contest;
} easr_verifier;

static inline bool easr_may_go_on(easr_verifier *verifier, uint32_t effort, uint32_t risk) {
    return !(verifier->unfinished = !easr_spend(&verifier->effort, effort, risk));
}

/* What was left unfinished will not go on. */
static inline void easr_abandon(easr_verifier *verifier) { verifier->unfinished = verifier->contest.under_way = false; }

/* The least confidence that is accepted. Even at the ends of the scale, the surest pass and the hopeless do not. */
uint32_t easr_threshold(const easr_verifier *verifier, uint16_t own_sensitivity);

/* `step`, or the first since the model woke if that is later. */
uint32_t easr_scored_from(const easr_verifier *verifier, uint32_t step);

/* Sets the second look to work on the steps from `first` to a little after `last`, unless it has them already. False
 * if they are forgotten. */
bool easr_look_at(easr_verifier *verifier, uint32_t first, uint32_t last);

/* Starts `decoder` afresh at `first`, on what `model` makes of the past. False if that step is forgotten. */
bool easr_search_again(easr_acoustic *model, easr_decoder *decoder, uint32_t first);
/* The costs of its next step. NULL at `end`, where the model's stretch ends, or if it is left unfinished. */
int16_t *easr_hear_on(easr_verifier *verifier, easr_acoustic *model, const easr_decoder *decoder, uint32_t end);
/* Takes all those steps. */
void easr_search_on(easr_verifier *verifier, easr_acoustic *model, easr_decoder *decoder, uint32_t end);

#endif
