#include "scorer.h"

#define UNIT_EFFORT 50 /* From a score to a cost. */

static size_t past_width(const easr_scorer *scorer) { return easr_network_last_columns(&scorer->network); }

static int8_t *past_of(const easr_scorer *scorer, uint32_t step) {
    return scorer->past + (step & (scorer->past_steps - 1)) * past_width(scorer);
}

void easr_scorer_layout(easr_scorer *scorer, easr_arena *arena, easr_span network, const easr_cost_header *header,
                        const easr_kernels *kernels, uint32_t past_steps) {
    easr_network_layout(&scorer->network, arena, network, kernels);
    scorer->header = header;
    scorer->effort = easr_layer_effort(&scorer->network.layers[scorer->network.n_layers - 1]) / EASR_BATCH +
                     UNIT_EFFORT * header->n_units;
    scorer->past = easr_arena_take(arena, past_steps * past_width(scorer));
    scorer->past_steps = past_steps;
}

void easr_scorer_reset(easr_scorer *scorer) {
    easr_network_reset(&scorer->network);
    memset(scorer->past, 0, scorer->past_steps * past_width(scorer));
    scorer->end = scorer->n_known = scorer->n_scored = 0;
}

bool easr_scorer_run(easr_scorer *scorer, const int8_t *features, uint32_t first_step, uint32_t unready,
                     easr_effort *effort) {
    const int8_t *hidden = easr_network_advance(&scorer->network, features, effort);
    if (!hidden) return false;
    if (unready || first_step != scorer->end) scorer->n_known = 0;
    for (uint32_t i = unready; i < EASR_BATCH; i++) {
        memcpy(past_of(scorer, first_step + i), hidden + i * past_width(scorer), past_width(scorer));
        scorer->n_known += scorer->n_known < scorer->past_steps;
    }
    scorer->end = first_step + EASR_BATCH;
    scorer->n_scored = 0;
    return true;
}

const int32_t *easr_scorer_scores(easr_scorer *scorer, uint32_t step) {
    if (step - scorer->scored >= scorer->n_scored) {
        int8_t *hidden = scorer->network.gathered;
        for (uint32_t i = 0; i < EASR_BATCH; i++)
            memcpy(hidden + i * past_width(scorer), past_of(scorer, step + i), past_width(scorer));
        scorer->scores_q12 = easr_network_last(&scorer->network, hidden);
        scorer->scored = step;
        scorer->n_scored = EASR_BATCH;
    }
    return scorer->scores_q12 + (step - scorer->scored) * scorer->network.outputs;
}

int16_t *easr_scorer_reader_take(easr_scorer_reader *reader, const int32_t *scores_q12) {
    reader->step++;
    reader->acoustic.summary =
        easr_costs_step(&reader->loop, reader->scorer->network.kernels, scores_q12, reader->costs);
    return reader->costs;
}

static int16_t *next_costs(easr_acoustic *model, const uint8_t *active) {
    (void)active; /* The phone loop needs every unit. */
    easr_scorer_reader *reader = (easr_scorer_reader *)model;
    if (!easr_scorer_knows(reader->scorer, reader->step)) return NULL;
    return easr_scorer_reader_take(reader, easr_scorer_scores(reader->scorer, reader->step));
}

static bool rewind_to(easr_acoustic *model, uint32_t step) {
    easr_scorer_reader *reader = (easr_scorer_reader *)model;
    reader->step = step;
    easr_phone_loop_init(&reader->loop, reader->scorer->header);
    return easr_scorer_knows(reader->scorer, step);
}

void easr_scorer_reader_layout(easr_scorer_reader *reader, easr_arena *arena, easr_scorer *scorer) {
    reader->acoustic = (easr_acoustic){easr_costs_count(scorer->header), next_costs, rewind_to, {0, 0}, scorer->effort};
    reader->scorer = scorer;
    reader->costs = easr_arena_take(arena, reader->acoustic.n_costs * sizeof(int16_t));
}
