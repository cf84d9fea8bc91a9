#include "hearing.h"

#define VOICE_RANGE (12 * EASR_DB)
#define VOICE_FALL (EASR_DB / 10)
#define LOW_LAG 8 /* Differences this far apart follow the first formant, and neighbours' follow hiss. */
_Static_assert(EASR_HANGOVER > EASR_MAX_LOOK_AHEAD + EASR_BATCH, "no step with sound goes unscored");

void easr_hearing_layout(easr_hearing *hearing, easr_arena *arena, const easr_bundle *bundle, const easr_config *config,
                         uint32_t queue_steps) {
    const easr_kernels *kernels = easr_kernels_for(config->cpu);
    easr_mfcc_init(&hearing->mfcc, (const easr_mfcc_tables *)easr_bundle_section(bundle, EASR_SECTION_MFCC).bytes,
                   kernels);
    hearing->feature_tables = (const easr_feature_tables *)easr_bundle_section(bundle, EASR_SECTION_FEATURES).bytes;
    easr_network_layout(&hearing->gate, arena, easr_bundle_section(bundle, EASR_SECTION_GATE), kernels);
    hearing->may_doze = config->skip_silence;
    hearing->queue_steps = queue_steps;
    hearing->features = easr_arena_take(arena, queue_steps * EASR_FEATURES);
    hearing->notes = easr_arena_take(arena, queue_steps * sizeof *hearing->notes);
}

void easr_hearing_reset(easr_hearing *hearing) {
    easr_mfcc_init(&hearing->mfcc, hearing->mfcc.tables, hearing->mfcc.kernels);
    easr_network_reset(&hearing->gate);
    hearing->envelopes.started = hearing->silence.started = false;
    hearing->steps = hearing->n_frames = hearing->turn = 0;
    hearing->voice_level = 0;
    hearing->last = (easr_step_note){.sound_steps = EASR_HANGOVER, .speech_steps = EASR_HANGOVER};
}

static bool alike(int32_t a, int32_t b) { return 4 * a < 5 * b && 4 * b < 5 * a; }

/* Where there is only the room, a frame that moves within 2 dB of the one whose place it takes leaves that one's bands
 * there, and needs no FFT. Each step still renews one place in turn. So its three frames stay three different ones of
 * the room, and the envelopes see the same spread as if none were left out. */
static bool repeats_the_room(easr_hearing *hearing) {
    const easr_step_note *last = &hearing->last;
    int32_t *before = hearing->movements[hearing->n_frames], high = 0, low = 0;
    if (hearing->may_doze && (!last->sound_steps || (!last->speech_steps && last->sound_steps < EASR_HANGOVER))) {
        const int16_t *middle = hearing->mfcc.samples + (EASR_WINDOW - EASR_HOP) / 2;
        high = 1 + hearing->mfcc.kernels->movement(middle, 1);
        low = 1 + hearing->mfcc.kernels->movement(middle, LOW_LAG);
        if (hearing->n_frames != hearing->turn && alike(high, before[0]) && alike(low, before[1])) return true;
    }
    before[0] = high;
    before[1] = low;
    return false;
}

/* The gate's first output is above 0 for what may be speech. */
static bool gate_opens(easr_hearing *hearing) {
    const int8_t *features = easr_hearing_features(hearing, hearing->steps - EASR_BATCH);
    const int32_t *scores = easr_network_last(&hearing->gate, easr_network_hidden(&hearing->gate, features));
    bool opens = false;
    for (uint32_t i = 0; i < EASR_BATCH; i++) opens |= scores[i * hearing->gate.outputs] > 0;
    return opens;
}

static uint8_t hangover(bool renewed, int32_t left) { return (uint8_t)(renewed ? EASR_HANGOVER : easr_max(left, 0)); }

static void finish_step(easr_hearing *hearing) {
    int32_t sums_q8[EASR_BANDS];
    easr_step_note *note = &hearing->last;
    easr_features(hearing->mfcc.kernels, hearing->mfcc.tables, hearing->feature_tables, &hearing->envelopes,
                  hearing->bands_q8, sums_q8, easr_hearing_features(hearing, hearing->steps++));
    easr_loudness loudness = easr_silence_step(&hearing->silence, sums_q8);
    hearing->voice_level = easr_max(hearing->voice_level - VOICE_FALL, loudness.level);
    hearing->turn = (hearing->turn + 1) % EASR_FRAMES_PER_STEP;
    note->decibels = loudness.decibels;
    note->loud = loudness.sound && loudness.level > hearing->voice_level - VOICE_RANGE;
    note->sound_steps = hangover(loudness.sound, note->sound_steps - 1);
    if (hearing->steps % EASR_BATCH == 0)
        note->speech_steps = hangover(gate_opens(hearing), note->speech_steps - EASR_BATCH);
    *easr_hearing_note(hearing, hearing->steps - 1) = *note;
}

bool easr_hearing_feed(easr_hearing *hearing, const int16_t *pcm, size_t n_samples) {
    if (!easr_mfcc_take(&hearing->mfcc, pcm, n_samples)) return false;
    easr_mfcc_finish(&hearing->mfcc,
                     repeats_the_room(hearing) ? NULL : hearing->bands_q8 + hearing->n_frames * EASR_BANDS);
    hearing->n_frames = (hearing->n_frames + 1) % EASR_FRAMES_PER_STEP;
    if (!hearing->n_frames) finish_step(hearing);
    return true;
}
