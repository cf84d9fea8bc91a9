/* The operations that lanewise.h needs, on one integer at a time. */
typedef int32_t lanes;
#define LANES 1

static inline lanes load(const int32_t *from) { return *from; }
static inline void store(int32_t *to, lanes value) { *to = value; }
static inline lanes splat(int32_t value) { return value; }
static inline lanes reversed(lanes value) { return value; }
static inline lanes add(lanes a, lanes b) { return (lanes)((uint32_t)a + (uint32_t)b); }
static inline lanes sub(lanes a, lanes b) { return (lanes)((uint32_t)a - (uint32_t)b); }
static inline lanes shift_left(lanes value, int bits) { return (lanes)((uint32_t)value << bits); }
static inline lanes lowest(lanes a, lanes b) { return easr_min(a, b); }
static inline lanes highest(lanes a, lanes b) { return easr_max(a, b); }
static inline lanes mul_q31(lanes a, lanes b) { return (lanes)(((int64_t)a * b) >> 31); }
static inline lanes weighed_pairs(const int16_t *pairs, int16_t first, int16_t second) {
    return pairs[0] * first + pairs[1] * second;
}
static inline void transpose(lanes rows[LANES]) { (void)rows; }
