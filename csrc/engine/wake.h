/* Spots wake phrases anywhere in the stream. */
#ifndef EASR_WAKE_H
#define EASR_WAKE_H

#include "../verify/rivals.h"

typedef struct {
    uint32_t phrase, confidence;
    int32_t lead; /* How far it is ahead of the path with no phrase. */
    easr_sentence sentence;
} easr_sighting;

typedef struct {
    easr_decoder decoder;
    bool holding; /* `held` waits a few steps for a better end, and for what follows it. */
    easr_sighting held;
    easr_margins margins;  /* Of the words that an unfinished judging has got through. */
    bool passed;           /* It is held only until the search has caught up from its end. */
    int32_t refused_steps; /* While any are left, only a better sighting than the refused one counts. */
    uint32_t floor_step;   /* Speech before this is not held against a phrase: it may be the last phrase. */
} easr_wake;

void easr_wake_restart(easr_wake *wake, uint32_t step);

/* True if a phrase ends at this step that may pass, and is better than the one held. With `sure_only`, one that would
 * need a second look does not count. */
bool easr_wake_advance(easr_wake *wake, const easr_verifier *verifier, int16_t *costs, bool sure_only,
                       easr_sighting *sighting);

static inline void easr_wake_hold(easr_wake *wake, const easr_sighting *sighting) {
    wake->holding = true;
    wake->held = *sighting;
}

/* Judges the held phrase once its end is settled or the stream is over, and then holds it no more. Gives an event only
 * if it passes. It may be left unfinished. */
void easr_wake_judge(easr_wake *wake, easr_verifier *verifier, bool stream_over, easr_event *event);

#endif
