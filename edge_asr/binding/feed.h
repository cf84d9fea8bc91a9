/* Nearly all calls give no event, and cffi passes bytes at a fraction of what it takes for any other buffer. */
#include "include/easr.h"

/* As easr_engine_feed from sample `first` on, but returns where to go on after an event, plus 1; or 0 with no event. */
static inline size_t easr_host_feed(easr_engine *engine, const char *bytes, size_t n_bytes, size_t first,
                                    easr_event *event) {
    size_t taken = easr_engine_feed(engine, (const int16_t *)bytes + first, n_bytes / 2 - first, event);
    return event->kind == EASR_EVENT_NONE ? 0 : first + taken + 1;
}
