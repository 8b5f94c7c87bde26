# SPDX-License-Identifier: Apache-2.0

description: |
  A stand-in for a sensor, for boards and emulators that have none. Sample n, counted from 0 at
  each boot, is an ambient temperature of -2.5 + 0.0625 * (n mod 160) degrees Celsius.

compatible: "sigtel,emulated-thermometer"

include: sensor-device.yaml
