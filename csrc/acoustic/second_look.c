#include "second_look.h"

#define RING_STEPS 512
#define STEP_BANDS (EASR_FRAMES_PER_STEP * EASR_BANDS)
#define PIECES_AT_A_TIME 4 /* Enough to finish a sentence of five seconds within its closing pause. */
#define NONE UINT32_MAX
#define FAR (30 * EASR_NAT)
#define MOST_ADDED (EASR_NAT / 2)

static void hear(easr_late_acoustic *model, uint32_t step, const int16_t *bands_q8) {
    easr_two_networks *look = (easr_two_networks *)model;
    memcpy(look->bands_q8 + step % RING_STEPS * STEP_BANDS, bands_q8, STEP_BANDS * sizeof *bands_q8);
}

/* A long stretch is seen in overlapping windows, and each step is taken from one in which it has room on both sides. */
static uint32_t margin(const easr_two_networks *look) { return look->encoder.header->window / 8; }

static void begin_window(easr_two_networks *look) {
    look->window = look->n_done ? look->n_done - margin(look) : 0;
    int32_t count = easr_min((int32_t)(look->n_steps - look->window), (int32_t)look->encoder.header->window);
    easr_encoder_begin(&look->encoder, look->bands_q8, RING_STEPS - 1, look->first + look->window, (uint32_t)count);
}

static void begin(easr_late_acoustic *model, uint32_t first, uint32_t end) {
    easr_two_networks *look = (easr_two_networks *)model;
    look->n_steps = (uint32_t)easr_clamp(easr_since(end, first), 1, RING_STEPS - EASR_MAX_LOOK_AHEAD * 2);
    look->first = end - look->n_steps;
    look->n_done = 0;
    look->scored = NONE;
    begin_window(look);
}

static void work(easr_late_acoustic *model) {
    easr_two_networks *look = (easr_two_networks *)model;
    easr_encoder *encoder = &look->encoder;
    for (int i = 0; i < PIECES_AT_A_TIME && look->n_done < look->n_steps; i++) {
        if (easr_encoder_work(encoder)) continue;
        uint32_t end = look->window + encoder->n_steps;
        for (end -= end < look->n_steps ? margin(look) : 0; look->n_done < end; look->n_done++)
            look->outputs.peaks[look->n_done] = easr_encoder_output(
                encoder, look->n_done - look->window, look->outputs.bytes + look->n_done * encoder->header->width);
        if (look->n_done < look->n_steps) begin_window(look);
    }
}

static bool rewind_to(easr_acoustic *model, uint32_t step) {
    easr_two_networks *look = (easr_two_networks *)model;
    while (look->n_done < look->n_steps) work(&look->model);
    return look->first_pass.acoustic.rewind(&look->first_pass.acoustic, step) && step - look->first < look->n_steps;
}

/* The first network may speak for a sound, but hardly against one, or it would veto what the encoder hears well. */
static const int32_t *joined_scores(easr_two_networks *look, const int32_t *own_q10, const int32_t *first_q12) {
    const easr_kernels *kernels = look->first_pass.scorer->network.kernels;
    const uint32_t n_units = look->encoder.last.rows;
    const int32_t first_share_q8 = 256 - look->share_q8;
    int32_t *scores_q12 = look->joined_q12;
    int16_t *own = look->apart, *first = own + n_units;
    for (uint32_t unit = 0; unit < n_units; unit++) scores_q12[unit] = 4 * own_q10[unit];
    kernels->behind_best(scores_q12, n_units, FAR, own);
    kernels->behind_best(first_q12, n_units, FAR, first);
    for (uint32_t unit = 0; unit < n_units; unit++) {
        int32_t added = easr_min((first[unit] - own[unit]) * first_share_q8 >> 8, MOST_ADDED);
        scores_q12[unit] = (own[unit] + added) * -(4096 / EASR_NAT);
    }
    return scores_q12;
}

static int16_t *next_costs(easr_acoustic *model, const uint8_t *active) {
    (void)active;
    easr_two_networks *look = (easr_two_networks *)model;
    easr_scorer_reader *reader = &look->first_pass;
    uint32_t at = reader->step - look->first, batch = at - at % EASR_BATCH, n_units = look->encoder.last.rows;
    if (at >= look->n_done || !easr_scorer_knows(reader->scorer, reader->step)) return NULL;
    if (batch != look->scored) {
        easr_blocks outputs = {look->outputs.bytes + batch * look->encoder.header->width, look->outputs.peaks + batch};
        easr_encoder_last(&look->encoder, outputs, look->scores_q10);
        look->scored = batch;
    }
    const int32_t *own_q10 = look->scores_q10 + at % EASR_BATCH * n_units;
    const int32_t *first_q12 = easr_scorer_scores(reader->scorer, reader->step);
    int16_t *costs = easr_scorer_reader_take(reader, joined_scores(look, own_q10, first_q12));
    model->summary = reader->acoustic.summary;
    return costs;
}

void easr_two_networks_layout(easr_two_networks *look, easr_arena *arena, easr_scorer *scorer, int32_t share_q8) {
    const easr_encoder_header *header = look->encoder.header;
    easr_encoder_layout(&look->encoder, arena, scorer->network.kernels);
    easr_scorer_reader_layout(&look->first_pass, arena, scorer);
    look->model = (easr_late_acoustic){
        {.n_costs = look->first_pass.acoustic.n_costs, .next = next_costs, .rewind = rewind_to}, hear, begin, work};
    look->share_q8 = share_q8;
    look->bands_q8 = easr_arena_take(arena, RING_STEPS * STEP_BANDS * sizeof(int16_t));
    look->outputs.bytes = easr_arena_take(arena, RING_STEPS * header->width);
    look->outputs.peaks = easr_arena_take(arena, RING_STEPS * sizeof(int32_t));
    look->scores_q10 = easr_arena_take(arena, EASR_BATCH * header->n_units * sizeof(int32_t));
    look->apart = easr_arena_take(arena, 2 * header->n_units * sizeof(int16_t));
    look->joined_q12 = easr_arena_take(arena, header->n_units * sizeof(int32_t));
}
