/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief Turns records into signed frames and delivers them, never using an index twice.
 *
 * The caller owns all memory, and serialises all calls on one signer. A build with no chained
 * scheme can define SIGTEL_UNORDERED_ONLY to leave out their support.
 */

#ifndef SIGTEL_SIGNER_H_
#define SIGTEL_SIGNER_H_

#include <sigtel/link.h>
#include <sigtel/scheme.h>
#include <sigtel/state.h>

/** Bytes in the longest frame that a verifier takes. */
#define SIGTEL_FRAME_MAX 16384

/** Bytes of frame buffer for a record and a signature of these sizes. */
#define SIGTEL_FRAME_SIZE(record, signature) (22 + (record) + (signature))

/** The least sector size of the state region. @p checkpoint is 0 for an unordered scheme. */
#define SIGTEL_STATE_SECTOR_MIN(checkpoint) (512 + ((checkpoint) > 0 ? (checkpoint) + 192 : 0))

/** The least sector size of an outbox whose entries (frames; records if chained) have @p size. */
#define SIGTEL_OUTBOX_SECTOR_MIN(size, write_size) ((size) + 32 + 3 * (write_size))

/** From sigtel_poll(): nothing to do until the next record or reply. */
#define SIGTEL_IDLE UINT32_MAX

/** Must outlive the signer, unchanged. */
struct sigtel_config {
	const struct sigtel_scheme *scheme;
	/** The backend's context. */
	void *context;
	/** NULL, or where the backend finds coupons. */
	struct sigtel_coupon_source *coupons;

	struct sigtel_flash *flash;
	/** The key and its state: 2 to 16 sectors. */
	struct sigtel_region state;
	/** The queue: 2 or more sectors. With none, each frame is sent once, at once. */
	struct sigtel_region outbox;
	/** Reservations double after each reset up to 2^reserve_log2 indices; at most 15. */
	uint8_t reserve_log2;

	struct sigtel_link *link;
	/** A queued frame is retired once sent. Chained schemes refuse this. */
	bool one_way;
	/** The wait before a retry starts at the first and doubles up to the second. */
	uint32_t retry_min_ms;
	uint32_t retry_max_ms;

	/** Scratch memory of SIGTEL_FRAME_SIZE() bytes for the longest record. */
	uint8_t *frame;
	size_t frame_size;

	/** NULL, or whether the running image is confirmed. Until then the key stays. */
	bool (*image_confirmed)(void);
};

/** Whether the index of the last record before this boot is known. */
enum sigtel_previous {
	SIGTEL_PREVIOUS_UNKNOWN,
	SIGTEL_PREVIOUS_KNOWN,
	/** The key had signed nothing. */
	SIGTEL_PREVIOUS_NONE,
};

/** What the next record should say about the device. */
struct sigtel_news {
	uint32_t previous_index;
	/** An enum sigtel_previous. */
	uint8_t previous;
	/** No record has been accepted since the boot, or since the key was installed. */
	bool booted;
	/** The counts of dropped readings or lost records have not been reported. */
	bool losses;
	bool challenged;
	uint8_t challenge[SIGTEL_NONCE_SIZE];
};

/** A signer. Its fields are private. */
struct sigtel_signer {
	const struct sigtel_config *config;
	struct sigtel_store store;
	struct sigtel_outbox outbox;
	struct sigtel_news news;
	uint32_t next_index;
	/* 0, or why nothing can be signed. */
	int8_t fault;

	/* The frame that is out and awaits its reply. */
	struct {
		uint32_t index;
		uint32_t sent_ms;
		uint32_t wait_ms;
		/* Bytes of it in the frame buffer; 0 once the buffer has been reused. */
		size_t size;
		uint8_t hash[16];
		/* The index and the hash are set. */
		bool active;
	} flight;
};

struct sigtel_status {
	/** 0 if the signer has a usable key, or the reason why not. Without a key the rest is 0. */
	int fault;
	uint8_t key_id[SIGTEL_KEY_ID_SIZE];
	uint32_t next_index;
	/** Indices left. */
	uint32_t remaining;
	/** Records that await delivery. */
	uint32_t queued;
	uint32_t boot;
	/** Readings turned away by a full outbox, over the key's life. */
	uint32_t dropped;
	/** Records refused by the server or destroyed in flash, over the key's life; saturates. */
	uint16_t lost;
};

/**
 * Loads the key and its state. Writes nothing, so a boot loop costs no index and no wear.
 *
 * After any result but SIGTEL_EINVAL the signer answers sigtel_status() and sigtel_control(), and
 * the other calls repeat the result.
 *
 * @retval SIGTEL_ENOKEY The partition is empty.
 * @retval SIGTEL_ECORRUPT, SIGTEL_ELAYOUT, SIGTEL_ESCHEME See enum sigtel_error.
 * @retval SIGTEL_EINVAL The regions or buffers do not suit the scheme, or a chained scheme has no
 *         outbox or a one-way link.
 */
SIGTEL_MUST_CHECK int sigtel_open(struct sigtel_signer *signer, const struct sigtel_config *config);

/**
 * Gives a key to a device that has none, or whose state is beyond recovery.
 *
 * @retval SIGTEL_EPROVISIONED The device has a key.
 * @retval SIGTEL_ESTALE The damaged state is this key's.
 * @retval SIGTEL_ESCHEME, SIGTEL_ELAYOUT, SIGTEL_EIO See enum sigtel_error.
 */
SIGTEL_MUST_CHECK int sigtel_install_key(struct sigtel_signer *signer,
					 const struct sigtel_key *key);

/**
 * Replaces the key, atomically under a power cut. The caller has authenticated the new one.
 *
 * @retval SIGTEL_EBUSY The old key's frames must be delivered, or the image confirmed, first.
 * @retval SIGTEL_ESTALE The key's generation is not above the current one's.
 */
SIGTEL_MUST_CHECK int sigtel_replace_key(struct sigtel_signer *signer,
					 const struct sigtel_key *key);

/**
 * Spends an index on an encoded record. Applications call sigtel_record_submit() instead.
 *
 * With an outbox, a record accepted here survives any reset, and sigtel_poll() sends it.
 *
 * @param index Receives the record's index. May be NULL.
 * @retval SIGTEL_ETOOBIG, SIGTEL_EFULL, SIGTEL_EEXHAUSTED No index was spent.
 * @retval SIGTEL_EIO The flash failed, or there is no outbox and the link is down.
 */
SIGTEL_MUST_CHECK int sigtel_sign(struct sigtel_signer *signer, uint32_t *index,
				  const uint8_t *record, size_t size);

/** Durably counts readings that were given up, for a later record to report. */
int sigtel_count_dropped(struct sigtel_signer *signer, uint16_t readings);

/**
 * Sends the oldest queued frame if it is due. On a two-way link only one is ever out.
 *
 * @param now_ms A monotonic clock, which may wrap.
 * @return Milliseconds until the next call is due, or SIGTEL_IDLE. Call it sooner after
 *         sigtel_sign() or sigtel_receive().
 */
uint32_t sigtel_poll(struct sigtel_signer *signer, uint32_t now_ms);

/** What a reply did. */
enum sigtel_outcome {
	SIGTEL_ACKNOWLEDGED = 0,
	/** The server will never take the frame. It is retired and counted as lost. */
	SIGTEL_REFUSED = 1,
	/** The chain restarted on fresh key material, and the record will be sent again. */
	SIGTEL_RESYNCHRONISED = 2,
};

/**
 * Takes a reply from the server.
 *
 * @return An enum sigtel_outcome, or a negative sigtel_error.
 * @retval SIGTEL_EAUTH Forged, damaged or not for the frame that is out. Nothing changed.
 */
int sigtel_receive(struct sigtel_signer *signer, const uint8_t *reply, size_t size);

void sigtel_status(const struct sigtel_signer *signer, struct sigtel_status *status);

/** The index that the backend will sign next, from which coupons are useful. */
uint32_t sigtel_signing_index(const struct sigtel_signer *signer);

/** Hands back the unused part of the reservation and wipes the secrets from RAM. */
int sigtel_close(struct sigtel_signer *signer);

#endif /* SIGTEL_SIGNER_H_ */
