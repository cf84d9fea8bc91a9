/* easr_engine_feed as a Python function. It is called many times a second for years, and checking a buffer in Python
 * and passing it through cffi would cost a quarter of all that waiting in a quiet room does. */
#include "include/easr.h"

typedef struct {
    easr_engine *engine;
    easr_event *event;
} easr_host_feeder;

static bool is_plain(PyObject *audio, const Py_buffer *view) {
    bool samples = PyBytes_CheckExact(audio) ? view->len % 2 == 0 : view->ndim == 1 && !strcmp(view->format, "h");
    return samples && (uintptr_t)view->buf % sizeof(int16_t) == 0;
}

/* feed(audio, first sample) gives 0 if there is no event, and else 1 more than the sample to go on
 * from. It gives None, and takes nothing, unless the audio is whole samples in a row: bytes, or one dimension of int16.
 */
static PyObject *feed(PyObject *feeder_bytes, PyObject *const *arguments, Py_ssize_t count) {
    Py_buffer view;
    if (count != 2) return PyErr_Format(PyExc_TypeError, "feed takes two arguments");
    const easr_host_feeder *feeder = (const easr_host_feeder *)PyBytes_AsString(feeder_bytes);
    size_t at = PyLong_AsSize_t(arguments[1]);
    if (!feeder || at == (size_t)-1) return NULL;
    if (PyObject_GetBuffer(arguments[0], &view, PyBUF_ND | PyBUF_FORMAT)) {
        PyErr_Clear();
        Py_RETURN_NONE;
    }
    size_t n_samples = (size_t)view.len / sizeof(int16_t);
    bool plain = is_plain(arguments[0], &view) && at <= n_samples;
    if (plain) {
        PyThreadState *thread = PyEval_SaveThread();
        at += easr_engine_feed(feeder->engine, (const int16_t *)view.buf + at, n_samples - at, feeder->event);
        PyEval_RestoreThread(thread);
    }
    PyBuffer_Release(&view);
    if (!plain) Py_RETURN_NONE;
    return PyLong_FromSize_t(feeder->event->kind == EASR_EVENT_NONE ? 0 : at + 1);
}

static PyObject *bound_feed(PyObject *module, PyObject *feeder_bytes) {
    static PyMethodDef definition = {"feed", (PyCFunction)(void (*)(void))feed, METH_FASTCALL, NULL};
    return PyCFunction_NewEx(&definition, feeder_bytes, NULL);
}

/* cffi has no way to add a function to its module, so its own entry point, which follows, gets another name. */
PyMODINIT_FUNC made_by_cffi(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyMethodDef functions[] = {{"bound_feed", bound_feed, METH_O, NULL}, {NULL}};
    PyObject *module = made_by_cffi();
    if (module && PyModule_AddFunctions(module, functions)) Py_CLEAR(module);
    return module;
}

#define PyInit__core made_by_cffi
