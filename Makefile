# SPDX-License-Identifier: GPL-2.0-only
#
# Sources are found by wildcard, and each group of targets is a fragment in mk/.
# docs/contributing.md describes the targets and their variables.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.SECONDARY:

VERSION := $(file <VERSION)
JOBS ?= $(shell nproc)

# Where programs for the target architecture land.
O ?= build

# V=1 shows whole commands.
Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-7s %s\n' '$(1)' '$(2)')

# A sub-make that uses every CPU, unless the caller has chosen a -j.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

# $(call find,DIRS,PATTERN): matching files at any depth.
find = $(sort $(if $(wildcard $(1)),$(shell find $(wildcard $(1)) -type f -name '$(2)')))

.PHONY: all clean FORCE
all: tools kmod

clean:
	rm -rf build

# The others build on the rules and variables of these.
BASE_MK := mk/tools.mk mk/kmod.mk mk/selftests.mk
include $(BASE_MK) $(filter-out $(BASE_MK),$(sort $(wildcard mk/*.mk)))
