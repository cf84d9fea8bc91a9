/* Integer arithmetic and memory layout shared by every part of the core. */
#ifndef EASR_BASE_H
#define EASR_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "include/easr.h"

_Static_assert((-5 >> 1) == -3, "right shifts must round down");
_Static_assert((int32_t)UINT32_C(0xFFFFFFFF) == -1, "conversions must wrap");

/* Costs are negative log probabilities, in 1/64 nat. */
#define EASR_NAT 64

static inline int32_t easr_min(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t easr_max(int32_t a, int32_t b) { return a > b ? a : b; }
static inline int32_t easr_clamp(int32_t value, int32_t low, int32_t high) {
    return easr_min(easr_max(value, low), high);
}
static inline bool easr_within(int32_t value, int32_t low, int32_t high) { return value >= low && value <= high; }

/* The distance between two counters that may have wrapped. */
static inline int32_t easr_since(uint32_t later, uint32_t earlier) { return (int32_t)(later - earlier); }

/* The number of bits that `value` needs; 0 for 0. */
static inline int easr_bit_length(uint64_t value) {
#if defined(__GNUC__)
    return value ? 64 - __builtin_clzll(value) : 0;
#else
    int length = 0;
    for (; value; value >>= 1) length++;
    return length;
#endif
}

/* Effort is counted in what are about the instructions of a Cortex-M7, and alike on every CPU. */
typedef struct {
    uint32_t most, spent; /* A `most` of 0 is no limit. */
} easr_effort;

/* Whether a piece of work may begin, though it might take `risk` more. The first always may, so that something gets
 * done. */
static inline bool easr_spend(easr_effort *effort, uint32_t piece, uint32_t risk) {
    if (!effort->most) return true;
    if (effort->spent && effort->spent + piece + risk > effort->most) return false;
    effort->spent += piece;
    return true;
}

/* Hands out parts of the caller's block. With no block it only counts, so one routine gives both size and layout. */
typedef struct {
    uint8_t *block;
    size_t used;
} easr_arena;

static inline void *easr_arena_take(easr_arena *arena, size_t bytes) {
    void *part = arena->block ? arena->block + arena->used : NULL;
    arena->used += (bytes + EASR_ALIGNMENT - 1) / EASR_ALIGNMENT * EASR_ALIGNMENT;
    return part;
}

/* Borrowed bytes that are read front to back. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
} easr_span;

static inline const void *easr_unless_empty(easr_span span) { return span.size ? span.bytes : NULL; }

/* The next `count` items, or NULL if too few bytes are left. */
static inline const void *easr_span_take(easr_span *span, size_t count, size_t item_bytes) {
    if (count > span->size / item_bytes) return NULL;
    const void *items = span->bytes;
    span->bytes += count * item_bytes;
    span->size -= count * item_bytes;
    return items;
}

#endif
