/* The operations that lanewise.h needs, for 32-bit and 64-bit NEON. */
#include <arm_neon.h>

typedef int32x4_t lanes;
#define LANES 4

static inline lanes load(const int32_t *from) { return vld1q_s32(from); }
static inline void store(int32_t *to, lanes value) { vst1q_s32(to, value); }
static inline lanes splat(int32_t value) { return vdupq_n_s32(value); }
static inline lanes shift_left(lanes value, int bits) { return vshlq_s32(value, splat(bits)); }
static inline lanes lowest(lanes a, lanes b) { return vminq_s32(a, b); }
static inline lanes highest(lanes a, lanes b) { return vmaxq_s32(a, b); }

/* Unsigned, since the compiler may assume that signed lanes never wrap. */
static inline lanes add(lanes a, lanes b) {
    return vreinterpretq_s32_u32(vaddq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}

static inline lanes sub(lanes a, lanes b) {
    return vreinterpretq_s32_u32(vsubq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}

/* This saturates only if both are -2^31, and no table that passes its check holds that. */
static inline lanes mul_q31(lanes a, lanes b) { return vqdmulhq_s32(a, b); }

static inline lanes reversed(lanes value) {
    lanes swapped = vrev64q_s32(value);
    return vextq_s32(swapped, swapped, 2);
}

static inline lanes weighed_pairs(const int16_t *pairs, int16_t first, int16_t second) {
    int16x4x2_t apart = vld2_s16(pairs);
    return vmlal_n_s16(vmull_n_s16(apart.val[0], first), apart.val[1], second);
}

static inline void transpose(lanes rows[LANES]) {
    int32x4x2_t even = vzipq_s32(rows[0], rows[2]), odd = vzipq_s32(rows[1], rows[3]);
    int32x4x2_t left = vzipq_s32(even.val[0], odd.val[0]), right = vzipq_s32(even.val[1], odd.val[1]);
    rows[0] = left.val[0];
    rows[1] = left.val[1];
    rows[2] = right.val[0];
    rows[3] = right.val[1];
}

#if defined(__aarch64__)
/* One instruction. From the intrinsic, GCC makes two. */
static inline int8x16x4_t load_64_onwards(const int8_t **from) {
    int8x16x4_t bytes;
#if defined(__GNUC__) && !defined(__clang__)
    __asm__("ld1 {%S0.16b - %V0.16b}, [%1], #64" : "=w"(bytes), "+r"(*from) : "m"(*(const int8_t(*)[64]) * from));
#else
    bytes = vld1q_s8_x4(*from);
    *from += 64;
#endif
    return bytes;
}
#endif
