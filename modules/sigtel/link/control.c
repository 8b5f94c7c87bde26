/* SPDX-License-Identifier: Apache-2.0 */

#include <sigtel/control.h>

#include <string.h>

#include "crypto/arch.h"
#include "crypto/blake2s.h"
#include "crypto/chacha.h"

#define CONTROL_VERSION 1
#define TAG_SIZE        16

enum command {
	STATUS = 1,
	INSTALL = 2,
	REKEY = 3,
};

/* Authenticates a bundle (key id || encrypted key || tag), and decrypts the key in its place. */
SIGTEL_OWN_FRAME static bool unseal(const struct sigtel_key *current,
				    uint8_t bundle[SIGTEL_BUNDLE_SIZE])
{
	uint8_t *sealed = bundle + SIGTEL_KEY_ID_SIZE;
	uint8_t block[SIGTEL_PRF_SIZE];
	uint8_t tag[SIGTEL_HASH_SIZE];
	struct sigtel_domain domain;

	sigtel_domain_init(&domain, current, SIGTEL_PURPOSE_REKEY, 0);
	memcpy(domain.key_id, bundle, SIGTEL_KEY_ID_SIZE);
	sigtel_prf(block, current->rekey, &domain);
	sigtel_hash(tag, &domain, block, SIGTEL_SECRET_SIZE, sealed, sizeof(struct sigtel_key));

	const bool authentic = sigtel_equal(tag, sealed + sizeof(struct sigtel_key), TAG_SIZE);

	for (size_t at = 0; authentic && at < sizeof(struct sigtel_key); at++) {
		if (at % SIGTEL_PRF_SIZE == 0) {
			domain.position[0]++;
			sigtel_prf(block, current->rekey, &domain);
		}
		sealed[at] ^= block[at % SIGTEL_PRF_SIZE];
	}
	sigtel_wipe(block, sizeof(block));
	sigtel_wipe(tag, sizeof(tag));
	return authentic;
}

static int execute(struct sigtel_signer *signer, uint8_t command, uint8_t *data, size_t size)
{
	if (command == STATUS && size == 0) {
		return 0;
	}
	if (command == INSTALL && size == sizeof(struct sigtel_key)) {
		return sigtel_install_key(signer, (const struct sigtel_key *)data);
	}
	if (command != REKEY || size != SIGTEL_BUNDLE_SIZE) {
		return SIGTEL_EINVAL;
	}
	/* With no key the re-key key is zeros, and sigtel_replace_key() refuses whatever opens. */
	if (!unseal(&signer->store.key, data)) {
		return SIGTEL_EAUTH;
	}
	return sigtel_replace_key(signer, (const struct sigtel_key *)(data + SIGTEL_KEY_ID_SIZE));
}

void sigtel_control(struct sigtel_signer *signer, uint8_t response[SIGTEL_CONTROL_RESPONSE_SIZE],
		    uint8_t *request, size_t size)
{
	const uint8_t command = size >= 2 ? request[1] : 0;
	const int result = size >= 2 && request[0] == CONTROL_VERSION
				   ? execute(signer, command, request + 2, size - 2)
				   : SIGTEL_EINVAL;
	struct sigtel_status status;

	sigtel_wipe(request, size);
	sigtel_status(signer, &status);
	response[0] = CONTROL_VERSION;
	response[1] = command;
	response[2] = (uint8_t)result;
	response[3] = (uint8_t)status.fault;
	response[4] = signer->config->scheme->id;
	memcpy(response + 5, status.key_id, SIGTEL_KEY_ID_SIZE);
	sigtel_store32(response + 13, status.next_index);
	sigtel_store32(response + 17, status.remaining);
	sigtel_store32(response + 21, status.queued);
	sigtel_store32(response + 25, status.boot);
}
