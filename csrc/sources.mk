# The one list of sources, read by the Makefile and CMakeLists.txt beside it, and by setup.py.
SOURCES += kernels/select.c kernels/scalar.c kernels/avx2.c kernels/vnni.c kernels/neon.c kernels/dotprod.c
SOURCES += kernels/helium.c
SOURCES += frontend/mfcc.c frontend/features.c frontend/silence.c
SOURCES += acoustic/network.c acoustic/costs.c acoustic/scorer.c
SOURCES += search/graph.c search/tokens.c search/history.c search/decoder.c
SOURCES += bundle/bundle.c bundle/decoys.c
SOURCES += verify/timeline.c verify/verifier.c verify/sentence.c verify/rivals.c verify/confidence.c
SOURCES += engine/front_end.c engine/first_pass.c
SOURCES += engine/slots.c engine/decision.c engine/wake.c engine/command.c engine/engine.c
SOURCES += acoustic/encoder.c acoustic/second_look.c engine/second_look.c
TOOLKIT_SOURCES += toolkit/trellis.c toolkit/search.c toolkit/nbest.c toolkit/score.c
TOOLKIT_SOURCES += toolkit/word_errors.c acoustic/matrix.c acoustic/gaussians.c
