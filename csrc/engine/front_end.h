/* What is done to every frame as it comes: features, the silence detector and the gate.
 *
 * Nothing here depends on the searches, so these may fall behind it and still come to the same events. */
#ifndef EASR_FRONT_END_H
#define EASR_FRONT_END_H

#include "../acoustic/network.h"
#include "../bundle/bundle.h"
#include "../frontend/silence.h"

#define EASR_HANGOVER 16 /* Steps. Longer than the look-ahead, so that the last sound is scored before sleeping. */

typedef struct {
    uint8_t decibels;
    bool loud;                         /* It is sound at about the voice's level. */
    uint8_t sound_steps, speech_steps; /* What is left of the hangover since the last of each. */
} easr_step_note;

typedef struct {
    easr_mfcc mfcc;
    const easr_feature_tables *feature_tables;
    easr_envelopes envelopes;
    easr_silence silence;
    easr_network gate; /* A tiny network that tells speech from other sound. */
    bool may_doze;
    uint32_t n_frames, turn; /* The frames of the step under way, and the one that it must analyse. */
    int16_t bands_q8[EASR_FRAMES_PER_STEP * EASR_BANDS];
    int32_t movements[EASR_FRAMES_PER_STEP][2]; /* Of the frames that those bands came from, or 0 if not measured. */
    int32_t voice_level;                        /* The recent peak. */
    easr_step_note last;
    uint64_t steps;
    /* Rings of the last `queue_steps` steps, a power of two. */
    uint32_t queue_steps;
    int8_t *features;
    easr_step_note *notes;
} easr_front_end;

void easr_front_end_layout(easr_front_end *front_end, easr_arena *arena, const easr_bundle *bundle,
                           const easr_config *config, uint32_t queue_steps);
void easr_front_end_reset(easr_front_end *front_end);

/* Takes at most easr_mfcc_needed samples, and returns whether they completed a frame. */
bool easr_front_end_feed(easr_front_end *front_end, const int16_t *pcm, size_t n_samples);

/* The steps of a batch lie side by side. */
static inline int8_t *easr_front_end_features(const easr_front_end *front_end, uint64_t step) {
    return front_end->features + ((uint32_t)step & (front_end->queue_steps - 1)) * EASR_FEATURES;
}

static inline easr_step_note *easr_front_end_note(const easr_front_end *front_end, uint64_t step) {
    return &front_end->notes[(uint32_t)step & (front_end->queue_steps - 1)];
}

#endif
