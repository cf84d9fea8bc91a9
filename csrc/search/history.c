#include "history.h"

void easr_history_reset(easr_history *history) {
    history->untouched = 0;
    history->free = EASR_NO_RECORD;
}

uint16_t easr_history_add(easr_history *history, easr_record record) {
    uint16_t at = history->free;
    if (at == EASR_NO_RECORD)
        at = (uint16_t)history->untouched++;
    else
        history->free = history->records[at].previous;
    history->records[at] = record;
    return at;
}

void easr_history_mark(easr_history *history, uint16_t last) {
    for (; last != EASR_NO_RECORD && !history->records[last].marked; last = history->records[last].previous)
        history->records[last].marked = true;
}

uint32_t easr_history_sweep(easr_history *history) {
    uint32_t n_free = history->capacity - history->untouched;
    history->free = EASR_NO_RECORD;
    for (uint32_t at = 0; at < history->untouched; at++) {
        easr_record *record = &history->records[at];
        if (!record->marked) {
            record->previous = history->free;
            history->free = (uint16_t)at;
            n_free++;
        }
        record->marked = false;
    }
    return n_free;
}

void easr_history_shorten(easr_history *history, uint16_t last, uint32_t count) {
    for (; last != EASR_NO_RECORD && count; count--) last = history->records[last].previous;
    if (last != EASR_NO_RECORD)
        history->records[last] = (easr_record){.kind = EASR_RECORD_LOST, .previous = EASR_NO_RECORD};
}
