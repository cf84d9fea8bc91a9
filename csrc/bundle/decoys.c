#include "decoys.h"

static bool all_below(const uint16_t *values, size_t count, uint32_t limit) {
    for (size_t i = 0; values && i < count; i++)
        if (values[i] >= limit) return false;
    return values != NULL;
}

static bool record_valid(easr_span rest, uint32_t n_costs) {
    const easr_decoy_word *word = easr_span_take(&rest, 1, sizeof *word);
    if (!word || !all_below(word->head, EASR_EDGE_STATES, n_costs) || !all_below(word->tail, EASR_EDGE_STATES, n_costs))
        return false;
    for (uint32_t i = 0, total = 0; i < (uint32_t)word->n_own + word->n_decoys; i++) {
        const easr_candidate *candidate = easr_span_take(&rest, 1, sizeof *candidate);
        if (!candidate || !candidate->n_states || candidate->n_states % 3 ||
            (total += candidate->n_states + 2u) > EASR_MAX_DECOY_STATES ||
            !all_below(easr_span_take(&rest, candidate->n_states, 2), candidate->n_states, n_costs))
            return false;
    }
    return true;
}

bool easr_decoys_valid(easr_span section, uint32_t n_words, uint32_t n_costs) {
    easr_span rest = section;
    const uint32_t *offsets = easr_span_take(&rest, n_words, sizeof *offsets);
    for (uint32_t word = 0; offsets && word < n_words; word++) {
        uint32_t at = offsets[word];
        if (at % 2 || at > section.size || !record_valid((easr_span){section.bytes + at, section.size - at}, n_costs))
            return false;
    }
    return offsets != NULL;
}
