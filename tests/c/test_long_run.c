/* Counters wrap after weeks or years. An engine that starts just before each wrap gives the events of a new one. */
#include "engine/state.h"
#include "support.h"

enum { MOST_EVENTS = 16 };

static int hear(const easr_bundle *bundle, const int16_t *pcm, size_t n_samples, uint64_t steps, easr_event *events) {
    easr_config config = host_config(bundle);
    easr_engine *engine = new_engine(bundle, &config);
    engine->first_pass.steps = engine->first_pass.next_scored = engine->verifier.timeline.now = steps;
    engine->first_pass.front_end.steps = steps;
    engine->samples = steps * EASR_STEP;
    easr_engine_cancel(engine);
    engine->wake.decoder.base = INT32_MAX - 50;
    int count = 0;
    for (size_t at = 0; at < n_samples; count += events[count].kind != EASR_EVENT_NONE) {
        CHECK(count < MOST_EVENTS);
        at += easr_engine_feed(engine, pcm + at, n_samples - at, &events[count]);
    }
    free(engine);
    return count;
}

/* usage: test_long_run BUNDLE RAW_AUDIO */
int main(int count, char **arguments) {
    size_t audio_bytes;
    easr_bundle bundle;
    CHECK(count == 3);
    void *bytes = open_bundle(&bundle, arguments[1]);
    int16_t *pcm = read_file(arguments[2], &audio_bytes);
    static easr_event fresh[MOST_EVENTS], aged[MOST_EVENTS];
    int n_events = hear(&bundle, pcm, audio_bytes / 2, 0, fresh);
    CHECK(n_events >= 2 && fresh[1].kind == EASR_EVENT_COMMAND);
    const uint64_t wraps[] = {(UINT64_C(1) << 31) / EASR_STEP, (UINT64_C(1) << 32) / EASR_STEP, UINT64_C(1) << 31,
                              UINT64_C(1) << 32};
    for (int round = 0; round < 12; round++) {
        /* The wrap comes in the wake phrase, in the command, and in the pause after it. */
        uint64_t steps = (wraps[round / 3] - 30 - 35 * (uint64_t)(round % 3)) / EASR_BATCH * EASR_BATCH,
                 samples = steps * EASR_STEP;
        CHECK(hear(&bundle, pcm, audio_bytes / 2, steps, aged) == n_events);
        for (const easr_event *a = fresh, *b = aged; a < fresh + n_events; a++, b++) {
            CHECK(a->kind == b->kind && a->confidence == b->confidence && a->n_words == b->n_words);
            CHECK(a->start + samples == b->start && a->end + samples == b->end && a->at + samples == b->at);
            CHECK(memcmp(&a->evidence, &b->evidence, sizeof a->evidence) == 0);
        }
    }
    free(bytes), free(pcm);
}
