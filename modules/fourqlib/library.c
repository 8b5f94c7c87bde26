/* SPDX-License-Identifier: Apache-2.0 */

/* FourQlib's sources as one unit, in which the recoding gives way to that of recode.c. */

#include "sigtel_fourqlib.h"

#pragma weak mLSB_set_recode

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include <fourq/crypto_util.c>
#include <fourq/eccp2_core.c>
#include <fourq/eccp2_no_endo.c>
/* NOLINTEND(bugprone-suspicious-include) */
