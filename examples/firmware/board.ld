ENTRY(reset)
MEMORY {
  flash (rx) : ORIGIN = 0, LENGTH = 4M
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > flash
  .ARM.exidx : { *(.ARM.exidx*) } > flash
  .bss : { zeroed_start = .; *(.bss*) . = ALIGN(4); zeroed_end = .; } > ram
  stack_top = ORIGIN(ram) + LENGTH(ram);
}
