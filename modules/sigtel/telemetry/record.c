/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A record is written item by item. The head of the pack and the head of its last map are
 * completed on submission, when the counts are known.
 */

#include <sigtel/telemetry.h>

#include <string.h>

#include <cbor.h>

/* RFC 8428, 4.5.3: a smaller time is relative, not a date. */
#define EARLIEST_DATE (UINT32_C(1) << 28)

/* The pack's head takes one byte, or two from 24 readings on. */
#define PACK_HEAD_MAX 2

/* RFC 8428, table 4. */
enum label {
	BASE_TIME = -3,
	NAME = 0,
	UNIT = 1,
	VALUE = 2,
	TIME = 6,
};

static void put_integer(CborEncoder *encoder, int32_t value)
{
	cbor_encode_int(encoder, value);
}

static void put_number(CborEncoder *encoder, int64_t mantissa, int8_t exponent)
{
	CborEncoder fraction;

	if (exponent == 0) {
		cbor_encode_int(encoder, mantissa);
		return;
	}
	cbor_encode_tag(encoder, CborDecimalTag);
	cbor_encoder_create_array(encoder, &fraction, 2);
	put_integer(&fraction, exponent);
	cbor_encode_int(&fraction, mantissa);
	cbor_encoder_close_container(encoder, &fraction);
}

static void put_text(CborEncoder *encoder, enum label label, const char *text)
{
	put_integer(encoder, label);
	cbor_encode_text_stringz(encoder, text);
}

static void put_offset(CborEncoder *encoder, int32_t ms)
{
	/* Unsigned, so that a CPU with no divider links one division routine and not two. */
	const uint32_t magnitude = ms < 0 ? 0 - (uint32_t)ms : (uint32_t)ms;
	const int32_t seconds = (int32_t)(magnitude / 1000);

	put_integer(encoder, TIME);
	if (magnitude % 1000 == 0) {
		put_integer(encoder, ms < 0 ? -seconds : seconds);
	} else {
		put_number(encoder, ms, -3);
	}
}

void sigtel_record_start(struct sigtel_record *record, uint8_t *buffer, size_t capacity,
			 const struct sigtel_time *time)
{
	record->time = *time;
	record->buffer = buffer;
	record->capacity = capacity;
	record->size = PACK_HEAD_MAX;
	record->readings = 0;
}

int sigtel_record_add(struct sigtel_record *record, const struct sigtel_reading *reading)
{
	const struct sigtel_time *time = &record->time;
	const bool dated = record->readings == 0 && time->unix_s >= EARLIEST_DATE;
	const int32_t offset = reading->offset_ms;
	uint8_t *start = record->buffer + record->size;
	CborEncoder encoder;
	CborEncoder map;

	if (reading->name == NULL || reading->name[0] == '\0' || (dated && time->unix_ms > 999)) {
		return SIGTEL_EINVAL;
	}
	if (record->readings == UINT8_MAX ||
	    record->capacity <= record->size + SIGTEL_RECORD_RESERVED) {
		return SIGTEL_ETOOBIG;
	}
	/* An encoder that runs out of room counts on, so one check at the end covers every call. */
	cbor_encoder_init(&encoder, start, record->capacity - SIGTEL_RECORD_RESERVED - record->size,
			  0);
	cbor_encoder_create_map(&encoder, &map,
				2U + dated + (reading->unit != NULL) + (offset != 0));
	if (dated) {
		put_integer(&map, BASE_TIME);
		if (time->unix_ms == 0) {
			cbor_encode_uint(&map, time->unix_s);
		} else {
			put_number(&map, (int64_t)time->unix_s * 1000 + time->unix_ms, -3);
		}
	}
	put_text(&map, NAME, reading->name);
	if (reading->unit != NULL) {
		put_text(&map, UNIT, reading->unit);
	}
	put_integer(&map, VALUE);
	put_number(&map, reading->mantissa, reading->exponent);
	if (offset != 0) {
		put_offset(&map, offset);
	}
	if (cbor_encoder_close_container(&encoder, &map) != CborNoError) {
		return SIGTEL_ETOOBIG;
	}
	record->last = record->size;
	record->size += cbor_encoder_get_buffer_size(&encoder, start);
	record->readings++;
	return 0;
}

/* Adds a key to the last reading's map. That has at most 13, so its head stays one byte. */
static void put_key(struct sigtel_record *record, CborEncoder *encoder, char key)
{
	record->buffer[record->last]++;
	cbor_encode_text_string(encoder, &key, 1);
}

static void put_count(struct sigtel_record *record, CborEncoder *encoder, char key, uint32_t count)
{
	put_key(record, encoder, key);
	cbor_encode_uint(encoder, count);
}

static void put_boot(struct sigtel_record *record, CborEncoder *encoder,
		     const struct sigtel_news *news, const struct sigtel_firmware *firmware)
{
	put_key(record, encoder, 'P');
	if (news->previous == SIGTEL_PREVIOUS_KNOWN) {
		cbor_encode_uint(encoder, news->previous_index);
	} else if (news->previous == SIGTEL_PREVIOUS_NONE) {
		put_integer(encoder, -1);
	} else {
		cbor_encode_null(encoder);
	}
	if (firmware != NULL && firmware->version != NULL) {
		put_key(record, encoder, 'V');
		cbor_encode_text_stringz(encoder, firmware->version);
	}
	if (firmware != NULL && firmware->image_hash != NULL) {
		put_key(record, encoder, 'H');
		cbor_encode_byte_string(encoder, firmware->image_hash, SIGTEL_IMAGE_HASH_SIZE);
	}
}

/* Appends what the device says of itself: at most SIGTEL_RECORD_RESERVED bytes. */
static void put_device(struct sigtel_record *record, const struct sigtel_signer *signer,
		       const struct sigtel_firmware *firmware)
{
	const struct sigtel_counters *counters = &signer->store.counters;
	const struct sigtel_news *news = &signer->news;
	uint8_t *start = record->buffer + record->size;
	CborEncoder encoder;

	cbor_encoder_init(&encoder, start, SIGTEL_RECORD_RESERVED, 0);
	put_count(record, &encoder, 'B', counters->boot);
	put_count(record, &encoder, 'U', record->time.uptime_s);
	if (news->booted) {
		put_boot(record, &encoder, news, firmware);
	}
	if (news->losses && counters->dropped != 0) {
		put_count(record, &encoder, 'D', counters->dropped);
	}
	if (news->losses && counters->lost != 0) {
		put_count(record, &encoder, 'L', counters->lost);
	}
	if (news->challenged) {
		put_key(record, &encoder, 'C');
		cbor_encode_byte_string(&encoder, news->challenge, SIGTEL_NONCE_SIZE);
	}
	record->size += cbor_encoder_get_buffer_size(&encoder, start);
}

/* Writes the pack's head just before the first reading, and returns the bytes left unused. */
static size_t put_pack_head(struct sigtel_record *record)
{
	const size_t unused = record->readings < 24 ? 1 : 0;
	CborEncoder encoder;
	CborEncoder pack;

	cbor_encoder_init(&encoder, record->buffer + unused, PACK_HEAD_MAX - unused, 0);
	cbor_encoder_create_array(&encoder, &pack, record->readings);
	return unused;
}

int sigtel_record_submit(struct sigtel_record *record, struct sigtel_signer *signer,
			 const struct sigtel_firmware *firmware)
{
	int result = SIGTEL_EINVAL;

	if (record->readings > 0 && (firmware == NULL || firmware->version == NULL ||
				     strlen(firmware->version) <= SIGTEL_FIRMWARE_VERSION_MAX)) {
		const size_t unused = put_pack_head(record);

		put_device(record, signer, firmware);
		result = sigtel_sign(signer, NULL, record->buffer + unused, record->size - unused);
	}
	if (result == SIGTEL_EFULL) {
		/* If the count cannot be saved now, it stays in RAM for the next save. */
		sigtel_count_dropped(signer, record->readings);
	}
	record->size = PACK_HEAD_MAX;
	record->readings = 0;
	return result;
}
