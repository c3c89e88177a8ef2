# SPDX-License-Identifier: GPL-2.0-only
#
# make lint [FILES=...]. A stamp in build/lint marks each check that has passed.

.PHONY: lint
lint:
	$(Q)scripts/install-packages build guest lint
	+$(Q)$(MAKE) $(PARALLEL) --keep-going --output-sync=target lint-checks

# Listing the files takes a moment, so it is done only for this target.
ifneq ($(filter lint-checks,$(MAKECMDGOALS)),)

FILES ?= $(filter-out build node_modules,$(wildcard *)) .ci
LINT_FILES := $(patsubst ./%,%,$(shell find $(wildcard $(FILES)) -type f \
	! -name '*.mod.c' ! -path '*/node_modules/*'))
$(if $(filter-out $(wildcard $(FILES)),$(if $(findstring *,$(FILES)),,$(FILES))),\
	$(error FILES names something that does not exist))

LINT_C := $(filter %.c %.h,$(LINT_FILES))
LINT_KERNEL := $(filter kmod/% selftests/modules/%,$(LINT_C))
LINT_SHELL := $(sort $(filter %.sh,$(LINT_FILES)) $(shell awk \
	'/^#!.*[\/ ](ba)?sh$$/ { print FILENAME } { nextfile }' $(LINT_FILES) /dev/null))
HEADERS := $(call find,include tools selftests,*.h)

stamps = $(patsubst %,build/lint/%.$(1),$(2))
folders = $(sort $(patsubst %/,%,$(dir $(1))))
stamp = @mkdir -p $(@D) && touch $@

.PHONY: lint-checks lint-kmod lint-test-modules
lint-checks: $(if $(filter Kbuild kmod/% include/%,$(LINT_FILES)),lint-kmod) \
	$(if $(filter selftests/modules/%,$(LINT_C)),lint-test-modules) \
	$(call stamps,checkpatch,$(call folders,$(LINT_C))) \
	$(call stamps,tidy,$(filter %.c,$(filter-out $(LINT_KERNEL),$(LINT_C)))) \
	$(call stamps,shellcheck,$(LINT_SHELL)) \
	$(call stamps,tsc,$(call folders,$(filter %.js,$(LINT_FILES))))
	@echo "lint: clean"

# checkpatch takes longer to start than to check most files, so it gets a folder at a time.
build/lint/%.checkpatch: $$(wildcard $$*/*.[ch]) scripts/checkpatch scripts/checkpatch-types
	$(Q)scripts/checkpatch $(filter-out scripts/% %.mod.c,$(if $(filter scripts/%,$?),$^,$?))
	$(stamp)

build/lint/%.tidy: % $(HEADERS) .clang-tidy selftests/.clang-tidy $(HARNESS)
	$(Q)clang-tidy --quiet $< -- $(KT_CPPFLAGS) $(TEST_CPPFLAGS) -std=gnu11 \
		-fno-caret-diagnostics
	$(stamp)

build/lint/%.shellcheck: % .shellcheckrc
	$(Q)shellcheck --format=gcc $(if $(shell sed -n '1{/^#!/p}' $<),,--shell=bash) $<
	$(stamp)

# The scripts of one folder are checked together, because they share one global scope.
build/lint/%.tsc: $$(wildcard $$*/*.js) scripts/packages/npm
	$(Q)tsc=$$(scripts/npm-package typescript) && node=$$(scripts/npm-package @types/node) && \
		node "$$tsc/bin/tsc" --allowJs --checkJs --noEmit --strict --skipLibCheck \
		--target es2022 --module commonjs --typeRoots "$${node%/*}" $(filter %.js,$^)
	$(stamp)

lint-kmod:
	$(Q)scripts/lint-modules --kernel $(GUEST) build/lint/modules/kmod-$(GUEST)

lint-test-modules:
	$(Q)scripts/lint-modules --kernel $(GUEST) --tests build/lint/modules/tests-$(GUEST)

endif
