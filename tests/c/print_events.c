/* Prints every field of every event, for comparing CPUs and chunk sizes.
 * usage: print_events BUNDLE RAW_AUDIO CHUNK[/MAX_EFFORT] [SECOND_LOOK] */
#include "support.h"

static void print_numbers(const long long *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) printf(" %lld", numbers[i]);
}

#define PRINT(...) print_numbers((long long[]){__VA_ARGS__}, sizeof((long long[]){__VA_ARGS__}) / sizeof(long long))

static void print(const easr_event *event) {
    const easr_evidence *seen = &event->evidence;
    fputs((const char *[]){"", "wake", "command", "rejected", "answer"}[event->kind], stdout);
    PRINT(event->reason, event->phrase, event->meaning.intent, event->confidence, event->start, event->end, event->at);
    PRINT(seen->cost, seen->worst_word, seen->worst_stretch, seen->rival, seen->decoy, seen->before, seen->after);
    for (const easr_word *word = event->words; word < event->words + event->n_words; word++)
        PRINT(word->word, word->start, word->end);
    for (const easr_slot *slot = event->meaning.slots; slot < event->meaning.slots + event->meaning.n_slots; slot++)
        PRINT(slot->slot, slot->value, slot->thousandths, slot->confidence);
    putchar('\n');
}

int main(int count, char **arguments) {
    size_t size, audio_bytes;
    CHECK(count == 4 || count == 5);
    void *bytes = read_file(arguments[1], &size);
    int16_t *pcm = read_file(arguments[2], &audio_bytes);
    char *rest;
    size_t chunk = strtoul(arguments[3], &rest, 10), n_samples = audio_bytes / 2;
    easr_bundle bundle;
    CHECK(easr_bundle_open(&bundle, bytes, size) == EASR_OK);
    easr_config config = host_config(&bundle);
    if (*rest) config.max_effort = (uint32_t)strtoul(rest + 1, NULL, 10);
    easr_engine *engine = new_engine(&bundle, &config);
    easr_second_look look;
    void *look_bytes = count == 5 ? read_file(arguments[4], &size) : NULL, *look_memory = NULL;
    if (look_bytes) {
        CHECK(easr_second_look_open(&look, look_bytes, size) == EASR_OK);
        look_memory = use_second_look(engine, &bundle, &look);
    }
    easr_event event;
    for (size_t at = 0; at < n_samples;) {
        at += easr_engine_feed(engine, pcm + at, chunk < n_samples - at ? chunk : n_samples - at, &event);
        if (event.kind != EASR_EVENT_NONE) print(&event);
    }
    unsigned long looked_at = (unsigned long)easr_engine_stats(engine).steps_looked_at;
    while (easr_engine_flush(engine, &event)) print(&event);
    printf("%lu steps looked at\n", looked_at);
    free(engine), free(pcm), free(bytes), free(look_bytes), free(look_memory);
}
