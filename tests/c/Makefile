# Builds the core and these tests into BUILD, with warnings as errors. tests/test_core.py runs them.
CORE = ../../csrc
BUILD ?= ../../build/c
CFLAGS ?= -O2
override CFLAGS += -Werror
PROGRAMS = $(patsubst %.c,$(BUILD)/%,$(wildcard *.c))

all: $(PROGRAMS)

$(BUILD)/libeasr.a: FORCE
	$(MAKE) -C $(CORE) BUILD="$(abspath $(BUILD))" CC="$(CC)" CFLAGS="$(CFLAGS)"

$(BUILD)/%: %.c support.h $(BUILD)/libeasr.a
	$(CC) -std=gnu11 -Wall -Wextra $(CFLAGS) -I$(CORE) -I../../edge_asr/binding $< $(BUILD)/libeasr.a -o $@

.PHONY: all FORCE
