/* SPDX-License-Identifier: Apache-2.0 */

#include "api.h"

#include <stdbool.h>
#include <string.h>

enum major {
	MAJOR_UINT = 0,
	MAJOR_NEGATIVE = 1,
	MAJOR_BYTES = 2,
	MAJOR_TEXT = 3,
	MAJOR_ARRAY = 4,
	MAJOR_MAP = 5,
	MAJOR_TAG = 6,
};

#define CBOR_NULL            0xf6
#define TAG_DECIMAL_FRACTION 4

/* The device's fields follow in the order of DEVICE_LABELS. */
enum field {
	BASE_TIME,
	NAME,
	UNIT,
	VALUE,
	OFFSET,
	BOOT,
	UPTIME,
	PREVIOUS,
	VERSION,
	IMAGE_HASH,
	DROPPED,
	LOST,
	CHALLENGE,
	NO_FIELD,
};

static const char DEVICE_LABELS[] = "BUPVHDLC";

#define BIT(field) (1U << (field))

/* Together these keep every reading's date within four-digit years. */
#define TIME_MIN_MS   (INT64_C(1000) << 28)
#define TIME_MAX_MS   (INT64_C(1000) << 37)
#define OFFSET_MAX_MS (INT64_C(1000) << 32)

struct reader {
	const uint8_t *at;
	const uint8_t *end;
};

/* Consumes the next head only if it is of this major type. */
static bool read_head(struct reader *in, enum major major, uint64_t *value)
{
	if (in->at == in->end || *in->at >> 5 != major || (*in->at & 31) > 27) {
		return false;
	}

	unsigned int info = *in->at & 31;
	size_t size = info < 24 ? 0 : (size_t)1 << (info - 24);

	if (size >= (size_t)(in->end - in->at)) {
		return false;
	}
	in->at++;
	*value = info < 24 ? info : 0;
	while (size-- > 0) {
		*value = *value << 8 | *in->at++;
	}
	return true;
}

/* On failure this may have consumed a head, so that nothing else can be tried. */
static bool read_int(struct reader *in, int64_t *value, int64_t least, int64_t most)
{
	uint64_t magnitude;
	bool negative = read_head(in, MAJOR_NEGATIVE, &magnitude);

	if ((!negative && !read_head(in, MAJOR_UINT, &magnitude)) || magnitude > INT64_MAX) {
		return false;
	}
	*value = negative ? -1 - (int64_t)magnitude : (int64_t)magnitude;
	return *value >= least && *value <= most;
}

static bool skip_string(struct reader *in, enum major major, uint64_t least, uint64_t most)
{
	uint64_t size;

	if (!read_head(in, major, &size) || size < least || size > most ||
	    size > (uint64_t)(in->end - in->at)) {
		return false;
	}
	in->at += size;
	return true;
}

static bool read_number(struct reader *in, int64_t *mantissa, int64_t *exponent)
{
	uint64_t head;

	*exponent = 0;
	if (read_head(in, MAJOR_TAG, &head) &&
	    (head != TAG_DECIMAL_FRACTION || !read_head(in, MAJOR_ARRAY, &head) || head != 2 ||
	     !read_int(in, exponent, INT8_MIN, INT8_MAX))) {
		return false;
	}
	return read_int(in, mantissa, INT64_MIN, INT64_MAX);
}

/* Reads seconds as milliseconds. */
static bool read_time(struct reader *in, int64_t *ms, int64_t least, int64_t most)
{
	int64_t exponent;

	if (!read_number(in, ms, &exponent)) {
		return false;
	}
	for (; exponent < -3; exponent++) {
		*ms /= 10;
	}
	for (; exponent > -3 && *ms >= -TIME_MAX_MS && *ms <= TIME_MAX_MS; exponent--) {
		*ms *= 10;
	}
	return *ms >= least && *ms <= most;
}

static enum field read_label(struct reader *in)
{
	static const enum field senml[] = {
		BASE_TIME, NO_FIELD, NO_FIELD, NAME,     UNIT,
		VALUE,     NO_FIELD, NO_FIELD, NO_FIELD, OFFSET,
	};
	int64_t label;

	if (in->at == in->end || *in->at >> 5 != MAJOR_TEXT) {
		return read_int(in, &label, -3, 6) ? senml[label + 3] : NO_FIELD;
	}
	if (!skip_string(in, MAJOR_TEXT, 1, 1)) {
		return NO_FIELD;
	}

	const char *found = memchr(DEVICE_LABELS, in->at[-1], sizeof(DEVICE_LABELS) - 1);

	return found != NULL ? (enum field)(BOOT + (found - DEVICE_LABELS)) : NO_FIELD;
}

static bool read_field(struct reader *in, enum field field, int64_t *time_ms)
{
	int64_t value;
	int64_t exponent;

	switch (field) {
	case BASE_TIME:
		return read_time(in, time_ms, TIME_MIN_MS, TIME_MAX_MS);
	case NAME:
	case UNIT:
	case VERSION:
		return skip_string(in, MAJOR_TEXT, 0, UINT64_MAX);
	case VALUE:
		return read_number(in, &value, &exponent);
	case OFFSET:
		return read_time(in, &value, -OFFSET_MAX_MS, OFFSET_MAX_MS);
	case BOOT:
	case UPTIME:
	case DROPPED:
	case LOST:
		return read_int(in, &value, 0, UINT32_MAX);
	case PREVIOUS:
		if (in->at != in->end && *in->at == CBOR_NULL) {
			in->at++;
			return true;
		}
		return read_int(in, &value, -1, UINT32_MAX);
	case IMAGE_HASH:
		return skip_string(in, MAJOR_BYTES, 32, 32);
	case CHALLENGE:
		return skip_string(in, MAJOR_BYTES, 8, 8);
	default:
		return false;
	}
}

/* Returns a bit for each field of the reading, or 0 if it is malformed. */
static unsigned int read_reading(struct reader *in, int64_t *time_ms)
{
	unsigned int fields = 0;
	uint64_t count;

	if (!read_head(in, MAJOR_MAP, &count)) {
		return 0;
	}
	while (count-- > 0) {
		enum field field = read_label(in);

		if ((fields & BIT(field)) != 0 || !read_field(in, field, time_ms)) {
			return 0;
		}
		fields |= BIT(field);
	}
	return fields;
}

int64_t sigtel_record_check(const uint8_t *record, size_t size)
{
	struct reader in = {record, record + size};
	int64_t time_ms = 0;
	unsigned int fields = 0;
	uint64_t count;

	if (!read_head(&in, MAJOR_ARRAY, &count) || count < 1 || count > 255) {
		return -1;
	}
	for (uint64_t i = 1; i <= count; i++) {
		unsigned int required = BIT(NAME) | BIT(VALUE);

		fields = read_reading(&in, &time_ms);
		if (i == count) {
			required |= BIT(BOOT) | BIT(UPTIME);
		} else if (fields >= BIT(BOOT)) {
			return -1;
		}
		if ((fields & required) != required || (i > 1 && (fields & BIT(BASE_TIME)) != 0)) {
			return -1;
		}
	}
	return in.at == in.end ? time_ms * 2 + (fields >= BIT(PREVIOUS)) : -1;
}
