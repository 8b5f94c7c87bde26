# libsodium, whose Ed25519 verification the host benchmarks are measured against.

TEST_PACKAGES += libsodium23
