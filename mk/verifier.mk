# The cluster's tests start these servers themselves, on loopback.

TEST_PACKAGES += nats-server postgresql
