# SPDX-License-Identifier: GPL-2.0-only
#
# make tools: tools/lib becomes libkt.a, and every other folder in tools/ a command.

ifeq ($(origin CC),default)
CC := $(if $(LLVM),clang,$(CROSS_COMPILE)gcc)
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif

CFLAGS ?= -O2 -g
WERROR ?= -Werror
KT_CPPFLAGS := -D_GNU_SOURCE -DKT_VERSION='"$(VERSION)"' -Iinclude -Itools
KT_CFLAGS := -std=gnu11 -Wall -Wextra $(WERROR) -pthread
KT_LDLIBS := -Wl,--as-needed -ldw -lelf -lbpf -lzstd -lz -lkdumpfile -lm

COMPILE = $(CC) $(KT_CPPFLAGS) $(CPPFLAGS) $(KT_CFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS)

objects = $(patsubst %.c,$(O)/obj/%.o,$(1))

TOOL_SRCS := $(call find,tools,*.c)
LIB_SRCS := $(filter tools/lib/%,$(TOOL_SRCS))
COMMANDS := $(filter-out lib,$(sort $(foreach s,$(TOOL_SRCS),$(word 2,$(subst /, ,$(s))))))
BINS := $(addprefix $(O)/bin/,$(COMMANDS))
LIBKT := $(O)/libkt.a

command_objects = $(call objects,$(filter tools/$(1)/%,$(TOOL_SRCS)))

.PHONY: tools
tools: $(LIBKT) $(BINS)

# $(call record,TEXT): a recipe that touches its target only when TEXT changes.
define record
	@mkdir -p $(@D)
	@echo '$(1)' | cmp -s - $@ || echo '$(1)' >$@
endef

$(O)/obj/flags: FORCE
	$(call record,$(VERSION) $(CC) $(CPPFLAGS) $(KT_CFLAGS) $(CFLAGS) $(LDFLAGS))

$(O)/obj/lib-sources: FORCE
	$(call record,$(LIB_SRCS))

$(O)/obj/libraries: $(O)/obj/flags mk/tools.mk
	$(Q)scripts/check-libraries '$(filter -l%,$(KT_LDLIBS))' $(LINK)
	@touch $@

$(O)/obj/%.o: %.c $(O)/obj/flags | $(O)/obj/libraries
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -c -o $@ $<
	@! grep -q '\.incbin' $< || scripts/incbin-deps $@ $< >>$(@:.o=.d)

# Built afresh and by appending, as members of different folders may share a name.
$(LIBKT): $(call objects,$(LIB_SRCS)) $(O)/obj/lib-sources
	$(call say,AR,$@)
	@rm -f $@
	$(Q)$(AR) qcs $@ $(filter %.o,$^)

$(BINS): $(O)/bin/%: $$(call command_objects,$$*) $(LIBKT)
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(LINK) -o $@ $^ $(KT_LDLIBS) $(LDLIBS)

-include $(call find,$(O)/obj,*.d)
