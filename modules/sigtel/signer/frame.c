/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The envelope's five heads are written here and not by tinycbor, so that the signer builds with
 * no library, as the host's does.
 */

#include "signer/frame.h"

#include <string.h>

#define CBOR_UINT  0x00
#define CBOR_BYTES 0x40
#define CBOR_ARRAY 0x80

/* Writes a head in its shortest form, and returns its end. */
static uint8_t *put_head(uint8_t *out, uint8_t major, uint32_t value)
{
	if (value < 24) {
		*out++ = (uint8_t)(major | value);
		return out;
	}
	if (value <= UINT8_MAX) {
		*out++ = major | 24;
	} else {
		if (value <= UINT16_MAX) {
			*out++ = major | 25;
		} else {
			*out++ = major | 26;
			*out++ = (uint8_t)(value >> 24);
			*out++ = (uint8_t)(value >> 16);
		}
		*out++ = (uint8_t)(value >> 8);
	}
	*out++ = (uint8_t)value;
	return out;
}

static size_t body_size(const struct sigtel_scheme *scheme, size_t record_size)
{
	return record_size > scheme->recovered ? record_size - scheme->recovered : 0;
}

size_t sigtel_frame_bound(const struct sigtel_config *config, size_t record_size)
{
	if (record_size > SIGTEL_FRAME_MAX) {
		return 0;
	}
	const size_t bound = SIGTEL_FRAME_SIZE(body_size(config->scheme, record_size),
					       config->scheme->signature_max);

	return bound <= config->frame_size && bound <= SIGTEL_FRAME_MAX ? bound : 0;
}

uint8_t *sigtel_frame_begin(struct sigtel_signer *signer, uint32_t index, size_t record_size)
{
	const struct sigtel_scheme *scheme = signer->config->scheme;
	uint8_t *out = signer->config->frame;

	signer->flight.size = 0;
	*out++ = CBOR_ARRAY | 5;
	*out++ = CBOR_UINT | scheme->id;
	*out++ = CBOR_BYTES | SIGTEL_KEY_ID_SIZE;
	memcpy(out, signer->store.key.id, SIGTEL_KEY_ID_SIZE);
	out = put_head(out + SIGTEL_KEY_ID_SIZE, CBOR_UINT, index);
	return put_head(out, CBOR_BYTES, (uint32_t)body_size(scheme, record_size));
}

int sigtel_frame_sign(struct sigtel_signer *signer, uint32_t index, const uint8_t *record,
		      size_t size)
{
	const struct sigtel_config *config = signer->config;
	const struct sigtel_message message = {record, size, index, config->coupons};
	const size_t in_body = body_size(config->scheme, size);
	uint8_t *body = sigtel_frame_begin(signer, index, size);

	if (body != record) {
		memcpy(body, record + size - in_body, in_body);
	}
	/* Every signature of a scheme has a head as long as the longest one's. */
	uint8_t *signature = put_head(body + in_body, CBOR_BYTES, config->scheme->signature_max);
	const int written = config->scheme->sign(config->context, signature, &message);

	if (written < 0) {
		return written;
	}
	put_head(body + in_body, CBOR_BYTES, (uint32_t)written);
	return (int)(signature - config->frame) + written;
}
