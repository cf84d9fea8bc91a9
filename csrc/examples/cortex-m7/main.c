/* A lamp's firmware: the bundle in flash, the engine in a static block, and no heap. */
#include <stdio.h>

#define LAMP_DEFINE_BUNDLE
#include "lamp.h"

#define BLOCK_SAMPLES 160

static alignas(EASR_ALIGNMENT) uint8_t arena[LAMP_ARENA_BYTES];

/* On a board, this waits for the microphone's DMA. Under QEMU, the audio is the host's file said.raw. */
static size_t next_block(int16_t *pcm) {
    static FILE *file;
    if (!file) file = fopen("said.raw", "rb");
    return file ? fread(pcm, sizeof *pcm, BLOCK_SAMPLES, file) : 0;
}

static void act(const easr_event *event) {
    if (event->kind == EASR_EVENT_WAKE) puts("listening");
    if (event->kind != EASR_EVENT_COMMAND || event->meaning.intent != LAMP_INTENT_SET_LIGHT) return;
    bool on = false, kitchen = false;
    for (const easr_slot *slot = event->meaning.slots; slot < event->meaning.slots + event->meaning.n_slots; slot++) {
        if (slot->slot == LAMP_SLOT_STATE) on = slot->value == LAMP_VALUE_ON;
        if (slot->slot == LAMP_SLOT_ROOM) kitchen = slot->value == LAMP_VALUE_KITCHEN;
    }
    printf("%s lamp %s\n", kitchen ? "kitchen" : "bedroom", on ? "on" : "off");
}

int main(void) {
    easr_bundle bundle;
    easr_engine *engine;
    if (easr_bundle_open(&bundle, lamp_bundle, LAMP_BUNDLE_BYTES) != EASR_OK) return 1;
    easr_config config = easr_config_default(&bundle);
    if (easr_engine_init(&engine, arena, sizeof arena, &bundle, &config) != EASR_OK) return 1;

    static easr_event event;
    int16_t pcm[BLOCK_SAMPLES];
    for (size_t samples; (samples = next_block(pcm));) {
        for (size_t at = 0; at < samples;) {
            at += easr_engine_feed(engine, pcm + at, samples - at, &event);
            act(&event);
        }
    }
    while (easr_engine_flush(engine, &event)) act(&event);
}
