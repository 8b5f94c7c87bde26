/* The harness loads each section at its run address, so there is no start-up code. */
SECTIONS
{
	. = 0;
	/* QEMU needs a stack pointer and a Thumb reset vector. Its calls return to address 8. */
	.text : { LONG(0x20004000) LONG(9) QUAD(0) *(.text*) *(.rodata*) }
	.ARM.exidx : { *(.ARM.exidx*) }
	. = 0x20000000;
	.data : { *(.data*) }
	.bss : { *(.bss*) *(COMMON) }
	end = .;
	_end = .;
}
