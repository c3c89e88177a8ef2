# SPDX-License-Identifier: GPL-2.0-only
#
# make install, uninstall and deb.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
INCLUDEDIR ?= $(PREFIX)/include
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions
DOCDIR ?= $(PREFIX)/share/doc/ktracer
# modprobe looks nowhere else, whatever the prefix.
MODULEDIR ?= /lib/modules

MAN_PAGES := $(wildcard docs/man/*.[0-9])
ABI_HEADERS := include/ktracer.h include/ktracer_crash.h include/ktracer_probe.h
DOCS := README.md CHANGELOG.md $(wildcard docs/*.md docs/*.png)

man_path = $(MANDIR)/man$(subst .,,$(suffix $(1)))/$(notdir $(1))
INSTALLED := $(COMMANDS:%=$(BINDIR)/%) $(COMMANDS:%=$(COMPLETIONDIR)/%) \
	$(foreach page,$(MAN_PAGES),$(call man_path,$(page))) \
	$(ABI_HEADERS:include/%=$(INCLUDEDIR)/%) $(DOCS:%=$(DOCDIR)/%)

.PHONY: install install-tools install-kmod install-dkms-source uninstall deb
install: install-tools install-kmod

install-tools: tools
	$(Q)install -D -m 755 -t '$(DESTDIR)$(BINDIR)' $(BINS)
	$(Q)install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)' $(ABI_HEADERS)
	$(Q)$(foreach page,$(MAN_PAGES),install -D -m 644 $(page) '$(DESTDIR)$(call man_path,$(page))' &&) :
	$(Q)$(foreach doc,$(DOCS),install -D -m 644 $(doc) '$(DESTDIR)$(DOCDIR)/$(doc)' &&) :
	$(Q)install -D -m 644 completion/ktracer.bash '$(DESTDIR)$(COMPLETIONDIR)/ktracer'
	$(Q)for command in $(filter-out ktracer,$(COMMANDS)); do \
		ln -sf ktracer '$(DESTDIR)$(COMPLETIONDIR)'/$$command || exit; \
	done

MODULES := ktracer.ko ktracer_landing.ko

# Install the modules that "make" built, so that root need not name the kernel or build again.
$(addprefix $(KMOD_DIR)/,$(MODULES)) &:
	+$(Q)$(MAKE) kmod

install-kmod: $(addprefix $(KMOD_DIR)/,$(MODULES))
	$(Q)release=$$(strings $< | sed -n 's/^vermagic=\([^ ]*\).*/\1/p') && \
		install -D -m 644 -t "$(DESTDIR)$(MODULEDIR)/$$release/updates" $^ && \
		$(if $(DESTDIR),:,depmod "$$release")

DKMS_DIR = $(DESTDIR)/usr/src/ktracer-$(VERSION)

install-dkms-source:
	$(Q)install -d '$(DKMS_DIR)'
	$(Q)tar -c --exclude='.*' --exclude='*.o' --exclude='*~' --mode=u=rwX,go=rX \
		Kbuild VERSION kmod include | tar -C '$(DKMS_DIR)' -xp --no-same-owner

# This unloads nothing. ktracer_landing could not be unloaded anyway, once it has been used.
uninstall:
	$(Q)rm -f $(foreach file,$(INSTALLED),'$(DESTDIR)$(file)')
	$(Q)rmdir '$(DESTDIR)$(DOCDIR)/docs' '$(DESTDIR)$(DOCDIR)' 2>/dev/null || :
	$(Q)for module in '$(DESTDIR)$(MODULEDIR)'/*/updates/ktracer.ko; do \
		[ -e "$$module" ] || continue; \
		rm -f $(addprefix "$${module%/*}"/,$(MODULES)) && release=$${module%/updates/*} && \
			$(if $(DESTDIR),:,depmod "$${release##*/}") || exit; \
	done

# Build in a copy, because the packaging tools write beside the source and into its parent.
deb:
	$(Q)scripts/install-packages build deb
	$(Q)rm -rf build/deb && mkdir -p build/deb/ktracer
	$(Q)cp -a $(filter-out build,$(wildcard *)) build/deb/ktracer
	$(Q)cd build/deb/ktracer && MAKEFLAGS= dpkg-buildpackage -b -us -uc -J$(JOBS)
	$(Q)mv build/deb/ktracer*.deb build/ && rm -rf build/deb
