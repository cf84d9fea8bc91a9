#include "decoys.h"

static size_t terms_before(const easr_triphones *triphones, uint32_t phone) {
    return (size_t)phone * EASR_STATES_PER_PHONE * 2 * triphones->n_phones;
}

uint32_t easr_states_of(const easr_candidate *candidate, const easr_triphones *triphones, uint32_t left, uint32_t right,
                        uint16_t *states) {
    if (!triphones) {
        memcpy(states, candidate->sounds, candidate->length * sizeof *states);
        return candidate->length;
    }
    const uint32_t n_phones = triphones->n_phones;
    const uint16_t *indices = triphones->terms + terms_before(triphones, n_phones);
    for (uint32_t i = 0; i < candidate->length; left = candidate->sounds[i++]) {
        const uint16_t *terms = triphones->terms + terms_before(triphones, candidate->sounds[i]);
        uint32_t next = i + 1 < candidate->length ? candidate->sounds[i + 1] : right;
        for (int state = 0; state < EASR_STATES_PER_PHONE; state++, terms += 2 * n_phones)
            *states++ = indices[terms[left] + terms[n_phones + next]];
    }
    return EASR_STATES_PER_PHONE * candidate->length;
}

static bool all_below(const uint16_t *values, size_t count, uint32_t limit) {
    for (size_t i = 0; values && i < count; i++)
        if (values[i] >= limit) return false;
    return values != NULL;
}

static bool triphones_valid(easr_span rest, uint32_t n_costs) {
    const easr_triphones *triphones = easr_span_take(&rest, 1, sizeof *triphones);
    if (!triphones || !easr_within(triphones->n_phones, 1, UINT8_MAX)) return false;
    const uint32_t n_phones = triphones->n_phones;
    const uint16_t *terms = easr_span_take(&rest, terms_before(triphones, n_phones), sizeof *terms);
    const uint16_t *indices = (const uint16_t *)rest.bytes;
    const int32_t n_indices = (int32_t)(rest.size / sizeof *indices);
    for (; terms && terms < indices; terms += 2 * n_phones)
        for (uint32_t left = 0; left < n_phones; left++)
            if (!all_below(terms + n_phones, n_phones, (uint32_t)easr_max(n_indices - terms[left], 0))) return false;
    return terms && all_below(indices, (size_t)n_indices, n_costs);
}

static bool record_valid(easr_span rest, const easr_triphones *triphones, uint32_t n_costs) {
    const easr_decoy_word *word = easr_span_take(&rest, 1, sizeof *word);
    if (!word || !all_below(word->head, EASR_EDGE_STATES, n_costs) || !all_below(word->tail, EASR_EDGE_STATES, n_costs))
        return false;
    for (uint32_t i = 0, total = 0; i < (uint32_t)word->n_own + word->n_decoys; i++) {
        const easr_candidate *candidate = easr_span_take(&rest, 1, sizeof *candidate);
        if (!candidate) return false;
        uint32_t n_states = candidate->length * (triphones ? EASR_STATES_PER_PHONE : 1u);
        if (!n_states || n_states % EASR_STATES_PER_PHONE || (total += n_states + 2) > EASR_MAX_DECOY_STATES ||
            !all_below(easr_span_take(&rest, candidate->length, 2), candidate->length,
                       triphones ? triphones->n_phones : n_costs))
            return false;
    }
    return true;
}

bool easr_decoys_valid(easr_span section, easr_span triphones, uint32_t n_words, uint32_t n_costs) {
    const easr_triphones *table = easr_unless_empty(triphones);
    if (table && !triphones_valid(triphones, n_costs)) return false;
    easr_span rest = section;
    const uint32_t *offsets = easr_span_take(&rest, n_words, sizeof *offsets);
    for (uint32_t word = 0; offsets && word < n_words; word++) {
        uint32_t at = offsets[word];
        if (at % 2 || at > section.size ||
            !record_valid((easr_span){section.bytes + at, section.size - at}, table, n_costs))
            return false;
    }
    return offsets != NULL;
}
