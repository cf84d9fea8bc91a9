/* x86 multiplies by unsigned inputs only: add 128 to each, and take 128 times the row's sum off again. */
static inline void make_unsigned(const int8_t *inputs, size_t count, int32_t *groups_of_four) {
    for (size_t at = 0; at < count; at += 32)
        _mm256_storeu_si256((void *)(groups_of_four + at / 4),
                            _mm256_xor_si256(_mm256_loadu_si256((const void *)(inputs + at)), _mm256_set1_epi8(-128)));
}
