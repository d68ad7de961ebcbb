CFLAGS += -O2 $(shell pkg-config --cflags lockstep)
LDLIBS += $(shell pkg-config --libs lockstep)

squares: squares.c
