#include "kernels.h"

const easr_kernels *easr_kernels_for(uint32_t cpu) {
    const easr_kernels *found = NULL;
    if (cpu & EASR_CPU_DOTPROD) found = easr_kernels_dotprod();
    if (!found && (cpu & EASR_CPU_NEON)) found = easr_kernels_neon();
    if (!found && (cpu & EASR_CPU_VNNI)) found = easr_kernels_vnni();
    if (!found && (cpu & EASR_CPU_AVX2)) found = easr_kernels_avx2();
    if (!found) found = easr_kernels_helium();
    if (!found) found = easr_kernels_dsp();
    return found ? found : easr_kernels_scalar();
}
