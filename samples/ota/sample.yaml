sample:
  name: Signed updates
  description: Telemetry from the devicetree, with MCUboot and mcumgr
tests:
  sample.sigtel.ota:
    tags: sigtel
    sysbuild: true
    timeout: 1800
    platform_allow:
      - nrf52840dk/nrf52840
    extra_configs:
      - CONFIG_SIGTEL_CONFIRM_TIMEOUT_S=30
      - CONFIG_SIGTEL_RETRY_MAX_MS=2000
    harness: pytest
    harness_config:
      pytest_root:
        - ../../tests/zephyr/suites/test_updates.py
