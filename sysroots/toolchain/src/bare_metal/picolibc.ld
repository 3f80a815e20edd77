/* Lays out a program for a board with one flash and one RAM.
 *
 * The script that includes this one sets __flash, __flash_size, __ram and __ram_size, and perhaps
 * __stack_size. This file's name and its symbols are those of picolibc's own script, so a board's
 * script can serve both. picolibc's own is written for GNU ld.
 */

ENTRY(_start)

MEMORY {
    flash (rx) : ORIGIN = __flash, LENGTH = __flash_size
    ram (rwx) : ORIGIN = __ram, LENGTH = __ram_size
}

SECTIONS {
    /* Where a CPU starts: its first instruction, or its table of vectors. */
    .init : {
        KEEP(*(.text.init.enter))
        KEEP(*(.data.init.enter))
        /* Flash at address 0 gives up its first KiB, so that a null pointer faults. */
        . = ALIGN(__flash == 0 ? 1024 : 4);
    } >flash
    __text_start = .;

    .text : { *(.text .text.*) } >flash
    .rodata : { *(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.*) } >flash
    .ARM.exidx : { *(.ARM.exidx .ARM.exidx.*) } >flash
    .got : { *(.got .got.*) } >flash

    .init_array : ALIGN(8) {
        __bothinit_array_start = .;
        __preinit_array_start = .;
        KEEP(*(.preinit_array))
        __preinit_array_end = .;
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(.init_array))
        __init_array_end = .;
        __bothinit_array_end = .;
    } >flash
    .fini_array : ALIGN(8) {
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
        KEEP(*(.fini_array))
        __fini_array_end = .;
    } >flash

    /* Only the template of the thread-local variables. The start code copies it to the heap. */
    __tls_align = MAX(ALIGNOF(.tdata), ALIGNOF(.tbss));
    .tdata : ALIGN(MAX(ALIGNOF(.tdata), ALIGNOF(.tbss))) { *(.tdata .tdata.*) } >flash
    .tbss : { *(.tbss .tbss.*) } >flash
    __tdata_source = ADDR(.tdata);
    __tdata_size = SIZEOF(.tdata);
    __tls_size = ADDR(.tbss) + SIZEOF(.tbss) - ADDR(.tdata);
    __arm32_tls_tcb_offset = MAX(8, __tls_align);
    __arm64_tls_tcb_offset = MAX(16, __tls_align);

    .data : ALIGN(8) { *(.data .data.* .sdata .sdata.*) } >ram AT>flash
    __data_start = ADDR(.data);
    __data_source = LOADADDR(.data);
    __data_size = SIZEOF(.data);

    .bss (NOLOAD) : ALIGN(8) { *(.sbss .sbss.* .bss .bss.* COMMON) } >ram AT>ram
    __bss_start = ADDR(.bss);
    __bss_size = SIZEOF(.bss);

    /* Without __stack_size, the start code divides the rest between the heap and the stack. */
    __heap_start = ALIGN(__bss_start + __bss_size, 16);
    __stack = __ram + __ram_size;
    PROVIDE(__stack_size = 0);
    __heap_end = __stack - __stack_size;

    /* There is no unwinder to read these. */
    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }

    /* To a debugger, each unused function of these would seem to lie over the code at address 0. */
    /DISCARD/ : { *libc.a:*(.debug*) *libcompiler_rt.a:*(.debug*) }
}

ASSERT(__heap_start <= __heap_end, "the variables and the stack do not fit in RAM")
