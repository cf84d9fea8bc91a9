/* A fixed pool of the output labels that paths have passed, linked backwards and reclaimed by marking. */
#ifndef EASR_HISTORY_H
#define EASR_HISTORY_H

#include "../base.h"

#define EASR_NO_RECORD 0xFFFF
#define EASR_RECORD_LOST 0xFF /* The kind of a record that stands for the forgotten start of a path. */

typedef struct {
    uint32_t start, end; /* The steps of a word; `end` is one past its last. */
    int32_t cost;        /* A word's acoustic cost. */
    uint16_t label, previous;
    int16_t worst_stretch; /* In a word, or in the pause before it. */
    uint8_t kind;
    bool marked;
} easr_record;

typedef struct {
    easr_record *records;
    uint32_t capacity;
    uint32_t untouched; /* Records from here on have not been used since the reset. */
    uint16_t free;
} easr_history;

void easr_history_reset(easr_history *history);
static inline bool easr_history_full(const easr_history *history) {
    return history->free == EASR_NO_RECORD && history->untouched == history->capacity;
}
/* The pool must not be full. */
uint16_t easr_history_add(easr_history *history, easr_record record);

/* To reclaim: mark the last record of each living path, then sweep, which returns the number of free records. */
void easr_history_mark(easr_history *history, uint16_t last);
uint32_t easr_history_sweep(easr_history *history);
/* Forgets all but the last `count` records of a path. */
void easr_history_shorten(easr_history *history, uint16_t last, uint32_t count);

#endif
