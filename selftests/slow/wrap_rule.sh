#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# No function that the rule would wrap reaches above its return address, by its machine code.
# "make check-wrap-rule KDIR=..." checks the vmlinux of that tree instead of these samples.
#
# kt-seconds: 70
. "$KT_SRC/selftests/lib/tap.sh"

readonly CHECKER=build/checkers/wrap-rule WRAPPED='fit to be wrapped'
# If its list on the stack is empty, this takes the head for an entry and reads far above it.
readonly STRAY_READER=transfer_surpluses
# These come early in the source archive, and KVM is rich in long prototypes.
readonly CLANG_SAMPLE=(arch/x86/kvm/{mmu/{mmu,spte,tdp_mmu},emulate,lapic}.c arch/x86/mm/pat/set_memory.c
	block/{bio,blk-{core,map,merge,mq}}.c)

# examine ELF COMPILER [SYMBOLS]: leaves the checker's table in the file "table".
examine() {
	local tools=

	! readelf -h "$1" | grep -q AArch64 || [ "$(uname -m)" = aarch64 ] || tools=aarch64-linux-gnu-
	[ $# = 3 ] || "${tools}nm" -n "$1" >symbols
	"${tools}objdump" -d --no-show-raw-insn -j .text "$1" |
		"$KT_SRC/$CHECKER" "$1" "${3:-symbols}" "$2" >table
}

# rows CONDITION: of the table, where awk has name, verdict and reads.
rows() {
	awk -F'\t' -v wrapped="$WRAPPED" "{ name = \$2; verdict = \$3; reads = \$4 != \"\" } $1" table
}

count() {
	rows "$1" | wc -l
}

# is_safe WHAT LEAST: at least LEAST functions are wrapped, and none of them wrongly.
is_safe() {
	tap_is "$1: no wrapped function reads its caller's frame" \
		"$(rows "verdict == wrapped && reads && name != \"$STRAY_READER\"")" ""
	tap_check "$1: at least $2 are wrapped" test "$(count 'verdict == wrapped')" -ge "$2"
}

# The control. A function need not use its last arguments, so not all are found.
finds_stack_arguments() {
	local known found

	known=$(count 'verdict ~ /on the stack|variadic/')
	found=$(count 'verdict ~ /on the stack|variadic/ && reads')
	tap_diag "$1: $(count 'verdict == wrapped') wrapped; found $found of $known with stack arguments"
	tap_check "$1: the check finds four in five of those with stack arguments" \
		test "$known" -gt 0 -a $((found * 5)) -ge $((known * 4))
}

# link ELF OBJECT...: at a kernel's address, and with BTF.
link() {
	ld.lld --unresolved-symbols=ignore-all --noinhibit-exec -e 0 --image-base=0xffffffff81000000 \
		-o "$@" 2>link.log && pahole -J --btf_gen_floats "$1"
}

# check_prototypes ARCH gcc|clang COMMAND...
check_prototypes() {
	local what="$2 on $1" on_stack='^stack_'

	[ "$1" = arm64 ] || on_stack='^(stack|x86)_'
	"${@:3}" -g -gdwarf-4 -O3 -w -Wno-psabi -fno-pic -mgeneral-regs-only \
		-fpatchable-function-entry=5 -c -o prototypes.o \
		"$KT_SRC/selftests/checkers/samples/prototypes.c" && link prototypes prototypes.o &&
		examine prototypes "$2" || exit 1
	is_safe "$what" 12
	tap_is "$what: all that fit the registers are wrapped" \
		"$(rows 'name ~ /^regs_/ && verdict != wrapped')" ""
	tap_is "$what: the check finds all that do not" "$(rows "name ~ /$on_stack/ && !reads")" ""
	[ "$2" = clang ] || return 0
	examine prototypes gcc
	tap_like "$what: the check would catch a rule that forgot argument promotion" \
		"$(rows 'verdict == wrapped && reads')" either_promoted
}

check_debian_kernel() {
	local offset

	make -s -C "$KT_SRC" guest KERNEL=6.12 TESTS=none >&2 || exit 1
	# shellcheck disable=SC2016 # The guest expands these.
	"$KT_SRC/selftests/vm/run" --smp 1 --append nokaslr --out "$PWD" --log kernel.log \
		'cat /proc/kallsyms >"$KT_OUT/kallsyms" &&
		ktracer --dry-run --json --returns "vmlinux:*" >"$KT_OUT/chosen" 2>"$KT_OUT/note"' >&2 || exit 1
	offset=$(LC_ALL=C grep -aboPm1 '\x28\xb5\x2f\xfd' "$kernel/vmlinuz" | cut -d: -f1 | sed -n 1p)
	# The image's last bytes are not zstd's, so it ends by complaining.
	tail -c "+$((offset + 1))" "$kernel/vmlinuz" | zstd -dcq >vmlinux 2>/dev/null
	examine vmlinux gcc kallsyms || exit 1

	is_safe "Debian's 6.12" 35000
	finds_stack_arguments "Debian's 6.12"
	tap_is "Debian's 6.12: it finds some that are well known" \
		"$(rows 'name ~ /^(do_mmap|_printk|__vmalloc_node_range_noprof)$/ && reads' | wc -l)" 3
	jq -r '.[] | select(.returns == "wrap") | .address[2:]' chosen | sort >by_command
	rows 'verdict == wrapped' | cut -f1 | sort -u >by_checker
	tap_is "Debian's 6.12: ktracer wraps over 30,000, and only what was checked" \
		"$(($(wc -l <by_command) > 30000)) $(comm -23 by_command by_checker)" "1 "
}

# Debian's headers are configured for GCC. -O3 adds the argument promotion that LTO has.
check_clang_sample() {
	local source common file

	source=$("$KT_SRC/scripts/fetch" source) || exit 1
	common=$(echo "$kernel"/root/usr/src/*-common)
	# tar stops at the last of these, which follows the folders in the archive.
	tar -xf "$source/linux.tar.xz" --strip-components=1 --occurrence \
		linux-source-6.12/{arch/x86/{kvm,mm},block,certs/Makefile} || exit 1
	grep -vE 'NAMED_AS|X86_SEG_SUPPORT|CC_IS_GCC|CC_HAS_' "$kernel/build/include/generated/autoconf.h" |
		install -D /dev/stdin include/generated/autoconf.h
	for file in "${CLANG_SAMPLE[@]}"; do
		clang -g -gdwarf-4 -O3 -w -std=gnu11 -nostdinc -fno-pic -mcmodel=kernel -mno-red-zone \
			-mgeneral-regs-only -fno-strict-aliasing -fshort-wchar -pg -mfentry \
			-D__KERNEL__ -DCC_USING_FENTRY -DKBUILD_{MODNAME,MODFILE}='"sample"' \
			-D__KBUILD_MODNAME=kmod_sample -Iinclude -Iarch/x86/kvm -I"${file%/*}" \
			-I{"$common","$kernel/build"}/{arch/x86/,}include{,/generated}{,/uapi} \
			-include "$common/include/linux/"kconfig.h \
			-include "$common/include/linux/"compiler_types.h \
			-c -o "sample-${file##*/}.o" "$file" || exit 1
	done
	link sample sample-*.o && examine sample clang || exit 1
	is_safe "kernel code by Clang" 500
	finds_stack_arguments "kernel code by Clang"
}

make -s -C "$KT_SRC" "$CHECKER" >&2 || exit 1
if [ -n "${KT_WRAP_TREE-}" ]; then
	compiler=gcc
	! grep -qx CONFIG_CC_IS_CLANG=y "$KT_WRAP_TREE/.config" || compiler=clang
	examine "$KT_WRAP_TREE/vmlinux" "$compiler" || exit 1
	is_safe "$KT_WRAP_TREE" 1000
	finds_stack_arguments "$KT_WRAP_TREE"
	tap_done
fi

kernel=$("$KT_SRC/scripts/fetch" kernel 6.12) || exit 1
check_prototypes x86-64 gcc gcc -mcmodel=kernel -mforce-drap
check_prototypes x86-64 clang clang -mcmodel=kernel
check_prototypes arm64 gcc aarch64-linux-gnu-gcc
check_prototypes arm64 clang clang --target=aarch64-linux-gnu
check_debian_kernel
check_clang_sample
tap_done
