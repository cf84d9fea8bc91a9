/* Feeds the engine 10 ms at a time, for counting instructions. usage: listen BUNDLE RAW_AUDIO HOW [SECOND_LOOK]
 * HOW is "default", or "awake" for no silence detector and no limit on effort. A second look is taken at every command.
 */
#include "support.h"

/* The plugin knows it by name. */
__attribute__((noipa)) void between_calls(void) {}

int main(int count, char **arguments) {
    size_t size;
    easr_bundle bundle;
    easr_second_look look;
    CHECK(count == 4 || count == 5);
    void *bytes = read_file(arguments[1], &size);
    CHECK(easr_bundle_open(&bundle, bytes, size) == EASR_OK);
    easr_config config = host_config(&bundle);
    bool awake = !strcmp(arguments[3], "awake");
    if (awake) config.skip_silence = false, config.max_effort = 0;
    easr_engine *engine = new_engine(&bundle, &config);
    if (count == 5) {
        bytes = read_file(arguments[4], &size);
        CHECK(easr_second_look_open(&look, bytes, size) == EASR_OK);
        use_second_look(engine, &bundle, &look);
        ((easr_look_settings *)easr_bundle_section(&bundle, EASR_SECTION_SECOND_LOOK).bytes)->command.sure = UINT32_MAX;
    }
    FILE *audio = fopen(arguments[2], "rb");
    static int16_t pcm[50 * EASR_SAMPLE_RATE / 100];
    static easr_event event;
    int commands = 0, latest = 0;
    for (size_t samples; (samples = fread(pcm, sizeof *pcm, sizeof pcm / sizeof *pcm, audio));) {
        for (size_t at = 0, end = 0; at < samples; between_calls()) {
            end += samples - end < EASR_SAMPLE_RATE / 100 ? samples - end : EASR_SAMPLE_RATE / 100;
            for (between_calls(); at < end; commands += event.kind == EASR_EVENT_COMMAND) {
                at += easr_engine_feed(engine, pcm + at, end - at, &event);
                if (event.kind) latest = easr_max(latest, (int32_t)(easr_engine_stats(engine).samples - event.at));
            }
        }
    }
    easr_stats stats = easr_engine_stats(engine);
    printf("%d commands, %d steps looked at, %d overruns, events up to %d ms late, %s\n", commands,
           (int)stats.steps_looked_at, (int)stats.overruns, latest / (EASR_SAMPLE_RATE / 1000), stats.kernels);
}
