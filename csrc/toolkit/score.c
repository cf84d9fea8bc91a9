/* Costs for whole recordings, and for what an engine has just heard. */
#include "../engine/state.h"
#include "../include/easr_toolkit.h"

static const void *section(const easr_bundle *bundle, easr_section which) {
    return easr_bundle_section(bundle, which).bytes;
}

uint32_t easr_cost_columns(const easr_bundle *bundle) { return easr_costs_count(section(bundle, EASR_SECTION_COSTS)); }

static size_t layout(easr_scorer_reader *reader, easr_scorer *scorer, void *memory, const easr_bundle *bundle,
                     uint32_t cpu) {
    easr_arena arena = {memory, 0};
    easr_scorer_layout(scorer, &arena, easr_bundle_section(bundle, EASR_SECTION_NETWORK),
                       section(bundle, EASR_SECTION_COSTS), easr_kernels_for(cpu), EASR_BATCH);
    easr_scorer_reader_layout(reader, &arena, scorer);
    return arena.used;
}

size_t easr_score_size(const easr_bundle *bundle) {
    easr_scorer scorer;
    easr_scorer_reader reader;
    return layout(&reader, &scorer, NULL, bundle, 0);
}

uint32_t easr_score(const easr_bundle *bundle, uint32_t cpu, void *memory, const int16_t *bands_q8, uint32_t n_steps,
                    int16_t *costs) {
    easr_scorer scorer;
    easr_scorer_reader reader;
    easr_acoustic *model = &reader.acoustic;
    layout(&reader, &scorer, memory, bundle, cpu);
    easr_scorer_reset(&scorer);
    model->rewind(model, 0);
    easr_envelopes envelopes = {0};
    _Alignas(EASR_ALIGNMENT) int8_t features[EASR_BATCH * EASR_FEATURES] = {0};
    int32_t sums_q8[EASR_BANDS];
    uint32_t look_ahead = scorer.network.look_ahead, count = 0;
    size_t columns = easr_cost_columns(bundle);
    for (uint32_t first = 0; first < n_steps; first += EASR_BATCH) {
        uint32_t filled = 0, unready = first < look_ahead ? look_ahead - first : 0;
        for (; filled < EASR_BATCH && first + filled < n_steps; filled++, bands_q8 += EASR_FRAMES_PER_STEP * EASR_BANDS)
            easr_features(scorer.network.kernels, section(bundle, EASR_SECTION_MFCC),
                          section(bundle, EASR_SECTION_FEATURES), &envelopes, bands_q8, sums_q8,
                          features + filled * EASR_FEATURES);
        easr_scorer_run(&scorer, features, first - look_ahead, unready, &(easr_effort){0});
        for (uint32_t i = unready; i < filled; i++)
            memcpy(costs + columns * count++, model->next(model, NULL), columns * sizeof *costs);
    }
    return count;
}

uint32_t easr_engine_recall(easr_engine *engine, uint64_t sample, int16_t *costs, uint32_t max_steps,
                            uint64_t *first_sample) {
    /* What the last result was judged by. */
    easr_acoustic *model = engine->command.heard.model ? engine->command.heard.model : engine->verifier.first_pass;
    uint64_t now = engine->verifier.timeline.now, first = sample / EASR_STEP < now ? sample / EASR_STEP : now;
    if (max_steps > EASR_TIMELINE_STEPS) max_steps = EASR_TIMELINE_STEPS;
    if (now - first > max_steps) first = now - max_steps;
    while (first < now && !model->rewind(model, (uint32_t)first)) first++;
    *first_sample = first * EASR_STEP;
    uint32_t count = 0;
    for (const int16_t *own; first + count < now && (own = model->next(model, NULL)); count++)
        memcpy(costs + count * model->n_costs, own, model->n_costs * sizeof *costs);
    return count;
}
