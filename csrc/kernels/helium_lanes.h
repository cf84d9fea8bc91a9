/* The operations that lanewise.h needs, for Helium. */
#include <arm_mve.h>

typedef int32x4_t lanes;
#define LANES 4

static inline lanes load(const int32_t *from) { return vldrwq_s32(from); }
static inline void store(int32_t *to, lanes value) { vstrwq_s32(to, value); }
static inline lanes splat(int32_t value) { return vdupq_n_s32(value); }
static inline lanes shift_left(lanes value, int bits) { return vshlq_r_s32(value, bits); }
static inline lanes lowest(lanes a, lanes b) { return vminq_s32(a, b); }
static inline lanes highest(lanes a, lanes b) { return vmaxq_s32(a, b); }

/* Unsigned, since the compiler may assume that signed lanes never wrap. */
static inline lanes add(lanes a, lanes b) { return (lanes)((uint32x4_t)a + (uint32x4_t)b); }
static inline lanes sub(lanes a, lanes b) { return (lanes)((uint32x4_t)a - (uint32x4_t)b); }

/* This saturates only if both are -2^31, and no table that passes its check holds that. */
static inline lanes mul_q31(lanes a, lanes b) { return vqdmulhq_s32(a, b); }

static inline lanes reversed(lanes value) { return (lanes){value[3], value[2], value[1], value[0]}; }

/* Samples may lie at any even address, which only a load of halves allows. */
static inline lanes weighed_pairs(const int16_t *pairs, int16_t first, int16_t second) {
    int16x8_t both = vldrhq_s16(pairs);
    return add(vmullbq_int_s16(both, vdupq_n_s16(first)), vmulltq_int_s16(both, vdupq_n_s16(second)));
}

static inline void transpose(lanes rows[LANES]) {
    int32_t columns[LANES * LANES];
    int32x4x4_t all = {{rows[0], rows[1], rows[2], rows[3]}};
    vst4q_s32(columns, all);
    for (int i = 0; i < LANES; i++) rows[i] = load(columns + LANES * i);
}
