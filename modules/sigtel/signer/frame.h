/* SPDX-License-Identifier: Apache-2.0 */

/* The frame's envelope, built in the signer's frame buffer. docs/formats.md specifies it. */

#ifndef SIGTEL_SIGNER_FRAME_H_
#define SIGTEL_SIGNER_FRAME_H_

#include <sigtel/signer.h>

/* The most bytes that the frame of a record can take, or 0 if the buffer might not hold it. */
size_t sigtel_frame_bound(const struct sigtel_config *config, size_t record_size);

/* Writes the envelope up to the body, and returns where the body goes. */
uint8_t *sigtel_frame_begin(struct sigtel_signer *signer, uint32_t index, size_t record_size);

/*
 * Completes the frame of a record, which may already be in the body's place. The index must be
 * durably spent. Returns the frame's size, or the backend's error.
 */
int sigtel_frame_sign(struct sigtel_signer *signer, uint32_t index, const uint8_t *record,
		      size_t size);

#endif /* SIGTEL_SIGNER_FRAME_H_ */
