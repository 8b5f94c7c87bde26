# SPDX-License-Identifier: Apache-2.0

description: |
  Sensor channels to read at an interval and sign as one record. A tree may have several of these
  nodes, each with its own interval.

    / {
            telemetry {
                    compatible = "sigtel,telemetry";
                    interval-ms = <60000>;

                    fridge {
                            sensor = <&bme280>;
                            channel = "ambient_temp";
                    };
            };
    };

compatible: "sigtel,telemetry"

include: base.yaml

properties:
  interval-ms:
    type: int
    required: true
    description: The time between records.

child-binding:
  description: One reading. Its name in the record is its label, or else the name of its node.
  properties:
    sensor:
      type: phandle
      required: true
    channel:
      type: string
      required: true
      description: |
        A member of enum sensor_channel, without SENSOR_CHAN_ and in either case, such as
        "humidity" or "accel_x".
    label:
      type: string
