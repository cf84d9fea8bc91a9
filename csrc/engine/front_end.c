#include "front_end.h"

#define VOICE_RANGE (12 * EASR_DB)
#define VOICE_FALL (EASR_DB / 10)
#define LOW_LAG 8 /* Differences this far apart follow the first formant, and neighbours' follow hiss. */
_Static_assert(EASR_HANGOVER > EASR_MAX_LOOK_AHEAD + EASR_BATCH, "no step with sound goes unscored");

void easr_front_end_layout(easr_front_end *front_end, easr_arena *arena, const easr_bundle *bundle,
                           const easr_config *config, uint32_t queue_steps) {
    const easr_kernels *kernels = easr_kernels_for(config->cpu);
    easr_mfcc_init(&front_end->mfcc, (const easr_mfcc_tables *)easr_bundle_section(bundle, EASR_SECTION_MFCC).bytes,
                   kernels);
    front_end->feature_tables = (const easr_feature_tables *)easr_bundle_section(bundle, EASR_SECTION_FEATURES).bytes;
    easr_network_layout(&front_end->gate, arena, easr_bundle_section(bundle, EASR_SECTION_GATE), kernels);
    front_end->may_doze = config->skip_silence;
    front_end->queue_steps = queue_steps;
    front_end->features = easr_arena_take(arena, queue_steps * EASR_FEATURES);
    front_end->notes = easr_arena_take(arena, queue_steps * sizeof *front_end->notes);
}

void easr_front_end_reset(easr_front_end *front_end) {
    easr_mfcc_init(&front_end->mfcc, front_end->mfcc.tables, front_end->mfcc.kernels);
    easr_network_reset(&front_end->gate);
    front_end->envelopes.started = front_end->silence.started = false;
    front_end->steps = front_end->n_frames = front_end->turn = 0;
    front_end->voice_level = 0;
    front_end->last = (easr_step_note){.sound_steps = EASR_HANGOVER, .speech_steps = EASR_HANGOVER};
}

static bool alike(int32_t a, int32_t b) { return 4 * a < 5 * b && 4 * b < 5 * a; }

/* Where there is only the room, a frame that moves within 2 dB of the one whose place it takes leaves that one's bands
 * there, and needs no FFT. Each step still renews one place in turn. So its three frames stay three different ones of
 * the room, and the envelopes keep within a decibel of where they would be. */
static bool repeats_the_room(easr_front_end *front_end) {
    const easr_step_note *last = &front_end->last;
    int32_t *before = front_end->movements[front_end->n_frames], high = 0, low = 0;
    if (front_end->may_doze && (!last->sound_steps || (!last->speech_steps && last->sound_steps < EASR_HANGOVER))) {
        const int16_t *middle = front_end->mfcc.samples + (EASR_WINDOW - EASR_HOP) / 2;
        high = 1 + front_end->mfcc.kernels->movement(middle, 1);
        low = 1 + front_end->mfcc.kernels->movement(middle, LOW_LAG);
        if (front_end->n_frames != front_end->turn && alike(high, before[0]) && alike(low, before[1])) return true;
    }
    before[0] = high;
    before[1] = low;
    return false;
}

/* The gate's first output is above 0 for what may be speech. */
static bool gate_opens(easr_front_end *front_end) {
    const int8_t *features = easr_front_end_features(front_end, front_end->steps - EASR_BATCH);
    const int32_t *scores = easr_network_last(&front_end->gate, easr_network_hidden(&front_end->gate, features));
    bool opens = false;
    for (uint32_t i = 0; i < EASR_BATCH; i++) opens |= scores[i * front_end->gate.outputs] > 0;
    return opens;
}

static uint8_t hangover(bool renewed, int32_t left) { return (uint8_t)(renewed ? EASR_HANGOVER : easr_max(left, 0)); }

static void finish_step(easr_front_end *front_end) {
    int32_t sums_q8[EASR_BANDS];
    easr_step_note *note = &front_end->last;
    easr_features(front_end->mfcc.kernels, front_end->mfcc.tables, front_end->feature_tables, &front_end->envelopes,
                  front_end->bands_q8, sums_q8, easr_front_end_features(front_end, front_end->steps++));
    easr_loudness loudness = easr_silence_step(&front_end->silence, sums_q8);
    front_end->voice_level = easr_max(front_end->voice_level - VOICE_FALL, loudness.level);
    front_end->turn = (front_end->turn + 1) % EASR_FRAMES_PER_STEP;
    note->decibels = loudness.decibels;
    note->loud = loudness.sound && loudness.level > front_end->voice_level - VOICE_RANGE;
    note->sound_steps = hangover(loudness.sound, note->sound_steps - 1);
    if (front_end->steps % EASR_BATCH == 0)
        note->speech_steps = hangover(gate_opens(front_end), note->speech_steps - EASR_BATCH);
    *easr_front_end_note(front_end, front_end->steps - 1) = *note;
}

bool easr_front_end_feed(easr_front_end *front_end, const int16_t *pcm, size_t n_samples) {
    if (!easr_mfcc_take(&front_end->mfcc, pcm, n_samples)) return false;
    easr_mfcc_finish(&front_end->mfcc,
                     repeats_the_room(front_end) ? NULL : front_end->bands_q8 + front_end->n_frames * EASR_BANDS);
    front_end->n_frames = (front_end->n_frames + 1) % EASR_FRAMES_PER_STEP;
    if (!front_end->n_frames) finish_step(front_end);
    return true;
}
