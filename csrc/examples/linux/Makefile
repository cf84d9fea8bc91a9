# After `make -C csrc install`:  make && arecord -q -f S16_LE -r 48000 -t raw | ./listen home.easr
CFLAGS ?= -O2 -Wall -Wextra
BUILD ?= .

$(BUILD)/listen: listen.c decimator.h
	$(CC) $(CFLAGS) listen.c $$(pkg-config --cflags --libs easr) -o $@
