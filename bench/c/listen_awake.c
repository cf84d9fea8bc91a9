/* The engine with its silence detector off, for counting instructions. usage: listen_awake BUNDLE RAW_AUDIO */
#include "support.h"

int main(int count, char **arguments) {
    size_t size;
    easr_bundle bundle;
    CHECK(count == 3);
    void *bytes = read_file(arguments[1], &size);
    CHECK(easr_bundle_open(&bundle, bytes, size) == EASR_OK);
    easr_config config = host_config(&bundle);
    config.skip_silence = false;
    easr_engine *engine = new_engine(&bundle, &config);
    FILE *audio = fopen(arguments[2], "rb");
    static int16_t pcm[8192];
    easr_event event;
    int commands = 0;
    for (size_t samples; (samples = fread(pcm, sizeof *pcm, 8192, audio));)
        for (size_t at = 0; at < samples; commands += event.kind == EASR_EVENT_COMMAND)
            at += easr_engine_feed(engine, pcm + at, samples - at, &event);
    printf("%d commands, %s\n", commands, easr_engine_stats(engine).kernels);
}
