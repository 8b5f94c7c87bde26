/* The harness loads each section at its run address, so there is no start-up code. */
SECTIONS
{
	. = 0;
	.text : { KEEP(*(.vectors)) . = MAX(., 16); *(.text*) *(.rodata*) }
	.ARM.exidx : { *(.ARM.exidx*) }
	. = 0x20000000;
	.data : { *(.data*) }
	.bss : { *(.bss*) *(COMMON) }
	end = .;
	_end = .;
}
