sample:
  name: Energy harvesting
  description: Signs through a modelled solar day, with and without coupons
common:
  tags: sigtel
  timeout: 900
  harness: pytest
  harness_config:
    pytest_root:
      - ../../tests/zephyr/suites/test_harvesting.py
  extra_configs:
    - arch:posix:CONFIG_UART_NATIVE_PTY_0_ON_STDINOUT=y
    - arch:posix:CONFIG_NATIVE_SIM_SLOWDOWN_TO_REAL_TIME=y
    - CONFIG_SIGTEL_RETRY_MIN_MS=500
    - CONFIG_SIGTEL_RETRY_MAX_MS=2000
    - arch:arm:CONFIG_QEMU_ICOUNT=n
    - arch:arm:CONFIG_THREAD_ANALYZER=y
    - arch:arm:CONFIG_THREAD_ANALYZER_AUTO=y
    - arch:arm:CONFIG_THREAD_ANALYZER_AUTO_INTERVAL=5
    - arch:arm:CONFIG_THREAD_NAME=y
  platform_allow:
    - native_sim
tests:
  sample.sigtel.harvesting:
    platform_allow:
      - mps2/an385
  sample.sigtel.harvesting.no_nodes:
    extra_configs:
      - CONFIG_SIGTEL_WOTS_PARTITIONED=y
      - CONFIG_SIGTEL_COUPONS_POOL_SIZE=27744
