# What firmware outside Zephyr compiles of the primitives, and the flags of each profile.

CRYPTO_SOURCES := $(wildcard $(CORE)/crypto/*.c $(CORE)/crypto/arch/*/*.S)
CRYPTO_SPEED_FLAGS := -O2 -DSIGTEL_ASM
CRYPTO_SIZE_FLAGS := -Os -DSIGTEL_ASM -DSIGTEL_SMALL
