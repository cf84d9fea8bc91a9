# Builds the core, and a program from here or from VPATH, into BUILD, with warnings as errors. See tests/targets.py.
CORE = ../../csrc
BUILD ?= ../../build/c
CFLAGS ?= -O2
override CFLAGS += -Werror

$(BUILD)/%: %.c support.h damage.h $(BUILD)/libeasr.a
	$(CC) -std=gnu11 -Wall -Wextra $(CFLAGS) -I. -I$(CORE) -I../../edge_asr/binding $< $(BUILD)/libeasr.a $(LINK) -o $@

$(BUILD)/libeasr.a: FORCE
	$(MAKE) -C $(CORE) BUILD="$(abspath $(BUILD))" CC="$(CC)" CFLAGS="$(CFLAGS)" TOOLKIT=yes

.PHONY: FORCE
