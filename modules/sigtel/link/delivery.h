/* SPDX-License-Identifier: Apache-2.0 */

#ifndef SIGTEL_LINK_DELIVERY_H_
#define SIGTEL_LINK_DELIVERY_H_

#include <sigtel/signer.h>

/*
 * Retires the frame that is out. This is not public: a chained scheme is safe only if the frame
 * has reached the verifier, which a device can learn from an authenticated reply alone.
 */
int sigtel_delivered(struct sigtel_signer *signer);

#endif /* SIGTEL_LINK_DELIVERY_H_ */
