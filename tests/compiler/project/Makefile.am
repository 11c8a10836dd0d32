lib_LTLIBRARIES = libsum.la
libsum_la_SOURCES = sum.c
bin_PROGRAMS = program
program_SOURCES = main.cpp
program_LDADD = libsum.la
