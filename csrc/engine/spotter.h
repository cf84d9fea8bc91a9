/* Spots wake phrases anywhere in the stream. */
#ifndef EASR_SPOTTER_H
#define EASR_SPOTTER_H

#include "result.h"

typedef struct {
    uint32_t phrase, confidence;
    int32_t lead; /* How far it is ahead of the path with no phrase. */
    easr_outline outline;
} easr_sighting;

typedef struct {
    easr_decoder decoder;
    bool holding; /* `held` waits a few steps for a better end. */
    easr_sighting held;
    uint32_t floor_step; /* Speech before this is not held against a phrase: it may be the last phrase. */
} easr_spotter;

void easr_spotter_restart(easr_spotter *spotter, uint32_t step);

/* True if a phrase ends at this step that passes its tests, and is better than the one held. */
bool easr_spotter_advance(easr_spotter *spotter, const easr_shared *shared, const int16_t *costs,
                          easr_sighting *sighting);

static inline void easr_spotter_hold(easr_spotter *spotter, const easr_sighting *sighting) {
    spotter->holding = true;
    spotter->held = *sighting;
}

/* Gives the held phrase's event, once its end is settled or the stream is over. */
bool easr_spotter_take(easr_spotter *spotter, const easr_shared *shared, bool stream_over, easr_event *event);

#endif
