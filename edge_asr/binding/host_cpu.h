/* Asks the system what the CPU has. The core itself never does. */
#include "include/easr.h"

#if defined(__linux__) && (defined(__aarch64__) || defined(__arm__))
#include <sys/auxv.h>
#endif

static inline uint32_t easr_host_cpu(void) {
#if defined(__x86_64__)
    bool vnni = __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
                __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd") &&
                __builtin_cpu_supports("avx512dq");
    return (__builtin_cpu_supports("avx2") ? EASR_CPU_AVX2 : 0) | (vnni ? EASR_CPU_VNNI : 0);
#elif defined(__aarch64__) && defined(__linux__)
    return EASR_CPU_NEON | (getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? EASR_CPU_DOTPROD : 0);
#elif defined(__aarch64__)
    return EASR_CPU_NEON;
#elif defined(__arm__) && defined(__linux__)
    return getauxval(AT_HWCAP) & HWCAP_ARM_NEON ? EASR_CPU_NEON : 0;
#else
    return 0;
#endif
}
