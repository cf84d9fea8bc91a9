/* The caller may do anything while work is put off. No search is left behind, and each press gets its event.
 * usage: test_effort BUNDLE RAW_AUDIO ROUNDS */
#include "engine/state.h"
#include "support.h"

static void interfere(easr_engine *engine) {
    easr_word words[EASR_MAX_WORDS];
    int which = random_between(0, 5);
    if (which == 0) easr_engine_cancel(engine);
    if (which == 1) easr_engine_listen(engine);
    if (which == 2) easr_engine_ask(engine);
    if (which == 3) easr_engine_partial(engine, words);
    if (which > 3) easr_engine_press(engine, which == 4);
}

/* Returns the number of events that answer a command. */
static int feed_a_frame(easr_engine *engine, const int16_t *pcm) {
    easr_event event;
    int answers = 0;
    for (size_t at = 0; at<EASR_HOP; answers += event.kind> EASR_EVENT_WAKE) {
        at += easr_engine_feed(engine, pcm + at, EASR_HOP - at, &event);
        CHECK(!event.kind || (event.start <= event.end && event.end <= event.at && event.at <= engine->samples));
    }
    uint32_t now = (uint32_t)engine->verifier.timeline.now;
    if (!engine->verifier.unfinished) {
        CHECK(!engine->verifier.contest.under_way && engine->wake.decoder.step == now);
        CHECK(!engine->awaits || engine->command.heard.has_second || engine->command.heard.decoder.step == now);
    }
    return answers;
}

int main(int count, char **arguments) {
    static const int16_t silence[EASR_HOP];
    size_t audio_bytes;
    easr_bundle bundle;
    CHECK(count == 4);
    void *bytes = open_bundle(&bundle, arguments[1]);
    int16_t *pcm = read_file(arguments[2], &audio_bytes);
    int interrupted = 0;
    for (int round = 0; round < atoi(arguments[3]); round++) {
        easr_config config = host_config(&bundle);
        config.max_effort = (uint32_t)random_between(150000, 1000000);
        easr_engine *engine = new_engine(&bundle, &config);
        for (size_t at = 0; at + EASR_HOP <= audio_bytes / 2; at += EASR_HOP) {
            feed_a_frame(engine, pcm + at);
            if (random_between(0, engine->verifier.unfinished ? 12 : 600)) continue;
            interrupted += engine->verifier.unfinished;
            interfere(engine);
        }
        int answers = 0;
        easr_engine_press(engine, false);
        for (int frame = 0; frame < 500; frame++) {
            if (frame == 0 || frame == 100) easr_engine_press(engine, !frame);
            answers += feed_a_frame(engine, silence) * (frame >= 100);
        }
        CHECK(answers >= 1 && !easr_engine_awake(engine));
        free(engine);
    }
    CHECK(interrupted >= atoi(arguments[3]));
    free(bytes), free(pcm);
}
