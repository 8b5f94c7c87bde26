/* SPDX-License-Identifier: Apache-2.0 */

/* FourQlib as firmware uses it: the portable C. Compile it with -fno-strict-aliasing. */

#ifndef SIGTEL_FOURQLIB_H_
#define SIGTEL_FOURQLIB_H_

/* The crate's own FourQ_define.h is configured for ARM64, so this skips it. */
#define __FOURQ_DEFINE_H__
#define __LINUX__
#define _GENERIC_
/* 32-bit digits, on any CPU. */
#define _ARM_
#define TEMP_ZEROING

/* These names are too common for an application's namespace. */
#define add      fourqlib_add
#define decode   fourqlib_decode
#define encode   fourqlib_encode
#define multiply fourqlib_multiply
#define subtract fourqlib_subtract

#include <fourq/FourQ_internal.h>

#endif /* SIGTEL_FOURQLIB_H_ */
