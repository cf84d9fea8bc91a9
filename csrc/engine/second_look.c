/* The second look's file, and its place in an engine. */
#include "../acoustic/second_look.h"
#include "state.h"

#define VERSION 1

/* Followed by the encoder. */
typedef struct {
    easr_file_header file;
    uint32_t units_id, reserved[2];
} header;

static bool view(easr_encoder *encoder, const uint8_t *bytes) {
    return easr_encoder_view(encoder,
                             (easr_span){bytes + sizeof(header), ((const header *)bytes)->file.size - sizeof(header)});
}

easr_status easr_second_look_open(easr_second_look *look, const void *bytes, size_t n_bytes) {
    easr_encoder encoder;
    easr_status status =
        look ? easr_file_check(bytes, n_bytes, "\211LOOK\r\n\032", VERSION, sizeof(header)) : EASR_ERR_ARGUMENT;
    if (status) return status;
    if (!view(&encoder, bytes) || !easr_encoder_valid(&encoder)) return EASR_ERR_CORRUPT;
    look->bytes = bytes;
    return EASR_OK;
}

static const easr_look_settings *settings_of(const easr_bundle *bundle) {
    return easr_unless_empty(easr_bundle_section(bundle, EASR_SECTION_SECOND_LOOK));
}

static size_t layout(easr_two_networks *both, void *memory, const easr_second_look *look, easr_scorer *scorer,
                     const easr_look_settings *settings) {
    easr_arena arena = {memory, 0};
    easr_arena_take(&arena, sizeof *both);
    view(&both->encoder, look->bytes);
    easr_two_networks_layout(both, &arena, scorer, settings->share_q8);
    return both->encoder.last.rows == scorer->header->n_units ? arena.used : 0;
}

size_t easr_second_look_size(const easr_second_look *look, const easr_bundle *bundle) {
    const easr_look_settings *settings = settings_of(bundle);
    if (!settings || settings->units_id != ((const header *)look->bytes)->units_id) return 0;
    easr_two_networks unused;
    easr_scorer scorer = {.header = (const easr_cost_header *)easr_bundle_section(bundle, EASR_SECTION_COSTS).bytes};
    return layout(&unused, NULL, look, &scorer, settings);
}

easr_status easr_engine_use_second_look(easr_engine *engine, void *memory, size_t n_bytes,
                                        const easr_second_look *look) {
    size_t needed = engine && look ? easr_second_look_size(look, &engine->bundle) : 0;
    if (!needed) return EASR_ERR_ARGUMENT;
    if (!memory || n_bytes < needed || (uintptr_t)memory % EASR_ALIGNMENT) return EASR_ERR_MEMORY;
    easr_two_networks *both = memset(memory, 0, needed);
    engine->verifier.look_settings = settings_of(&engine->bundle);
    engine->config.max_effort = 0;
    engine->verifier.second_look = &both->model;
    layout(both, memory, look, &engine->first_pass.scorer, engine->verifier.look_settings);
    easr_engine_reset(engine);
    return EASR_OK;
}
