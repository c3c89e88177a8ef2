# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # The settings are those of selftests/vm/run.
#
# The guest's initramfs: enough to mount its root, and all that lands in /opt/ktracer.

# Unpack the modules that mounting needs into $1, numbered in the order of loading.
fill_boot_modules() {
	local n=10 module

	modprobe -C /dev/null -d "$kernel_dir/root" -S "$(<"$kernel_dir/release")" --show-depends \
		-a virtio_pci virtio_console 9pnet_virtio 9p overlay |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
		xz -dcf "$module" >"$1/$n.ko"
		n=$((n + 1))
	done
}

# link_into DIR FILE...: those of the files that exist.
link_into() {
	local dir=$1 file files=()

	mkdir -p "$dir"
	for file in "${@:2}"; do
		[ ! -f "$file" ] || files+=("$file")
	done
	[ ${#files[@]} = 0 ] || ln -s -t "$dir" "${files[@]}"
}

write_settings() {
	local setting

	for setting in "KT_KERNEL=$kernel" "KT_KERNEL_DIR=$kernel_dir" "KT_ICOUNT=$icount" \
		"KT_KERNEL_TREE=$tree" "KT_CPUS_OVERLAP=$overlap" "TERM=${TERM:-dumb}" \
		"${environment[@]}"; do
		printf "export '%s'\n" "${setting//\'/\'\\\'\'}"
	done
}

# make_initramfs FILE
make_initramfs() {
	local stage=$1.d build=$KT_SRC/build programs=$KT_SRC/build busybox=$root
	local opt=$stage/opt boot_modules

	if [ "$arch" = amd64 ]; then
		busybox=$("$KT_SRC/scripts/fetch" busybox)
	else
		programs=$build/$arch
	fi
	if [ -n "$tree" ]; then
		boot_modules=$(mktemp -d -p "$tmp")
		fill_boot_modules "$boot_modules"
	else
		boot_modules=$(cached "kernels/$kernel/boot-modules" fill_boot_modules)
	fi

	link_into "$stage" "$KT_SRC/selftests/vm/init" "$busybox/bin/busybox"
	link_into "$stage/boot-modules" "$boot_modules"/*.ko
	link_into "$opt/vm" "$KT_SRC"/selftests/vm/{main,modules.sh}
	link_into "$opt/bin" "$programs"/progs/*
	link_into "$opt/tests" "$programs"/selftests/{guest,stress}/*
	mkdir "$opt"/{modules,src,out}
	if [ -z "$bare" ]; then
		link_into "$opt/bin" "$programs"/bin/*
		link_into "$opt/modules" "$build/kmod/$kernel"/ktracer{,_landing}.ko \
			"$build/testmods/$kernel"/selftests/modules/*.ko
	fi
	write_settings >"$opt/vm/settings"
	if [ -n "$command" ]; then
		printf '%s\n' "$command" >"$opt/vm/command"
	else
		stty size >"$opt/vm/terminal"
	fi
	(cd "$stage" && find . | cpio --quiet -o -L -H newc -R 0:0 -C 65536) >"$1"
}
