/* SPDX-License-Identifier: Apache-2.0 */

#include <zephyr/init.h>
#include <zephyr/net/tls_credentials.h>

static const uint8_t authority[] = {
#include "server.der.inc"
};

static int trust(void)
{
	return tls_credential_add(CONFIG_SIGTEL_TLS_SEC_TAG, TLS_CREDENTIAL_CA_CERTIFICATE,
				  authority, sizeof(authority));
}

SYS_INIT(trust, APPLICATION, 1);
