#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The Debian packages are built and checked. DKMS builds their module here, as a guest would
# take ten minutes over it, and a guest then installs, uses and removes them.
#
# kt-seconds: 300
. "$KT_SRC/selftests/lib/tap.sh"

mkdir out
version=$(<"$KT_SRC/VERSION")
tap_check "make deb" make -s -C "$KT_SRC" deb
cp "$KT_SRC"/build/ktracer{,-dkms}_"$version"_*.deb out || exit 1
tap_check "lintian finds no error" lintian --fail-on error out/*.deb

files() {
	dpkg-deb --fsys-tarfile "$1" | tar t | grep -v '/$'
}

files out/ktracer_*.deb >ours
for file in bin/{ktracer,ktracedump,cputrack,cpuwalk,llcstat,ktprof} include/ktracer.h \
	share/man/man1/llcstat.1.gz share/man/man4/ktracer.4.gz \
	share/bash-completion/completions/ktracedump; do
	grep -qx "./usr/$file" ours || missing+=" $file"
done
tap_is "commands, manual, completion and header are there" "${missing-}" ""

apt-get download -qq libbpf-tools 2>/dev/null || exit 1
files libbpf-tools_*.deb >theirs
tap_is "no file collides with libbpf-tools, which has an llcstat" \
	"$(grep -c /llcstat$ theirs) $(grep -Fxf ours theirs)" "1 "

dpkg-deb -x out/ktracer-dkms_*.deb unpacked
cp "$KT_SRC/selftests/lib/installed.sh" out

# dkms_build KERNEL: leaves what DKMS has built for that guest kernel in out/built.
dkms_build() {
	local dir release

	dir=$("$KT_SRC/scripts/fetch" kernel "$1") && release=$(<"$dir/release") || return
	mkdir dkms out/built
	PATH=$PATH:/usr/sbin dkms build "ktracer/$version" -k "$release/x86_64" \
		--dkmstree "$PWD/dkms" --sourcetree "$PWD/unpacked/usr/src" \
		--kernelsourcedir "$dir/build" ||
		{ cat "dkms/ktracer/$version/build/make.log"; return 1; }
	cp -r "dkms/ktracer/$version/$release" out/built
}

# source_install.sh builds and installs for the stable kernel.
kernel=$("$KT_SRC/scripts/fetch" latest) || exit 1
tap_check "DKMS builds the module" dkms_build "$kernel"
# The guest has no kernel headers, so the package's own script leaves the build out.
run "$KT_SRC/selftests/vm/run" --kernel "$kernel" --bare --smp 1 --out "$PWD/out" --log kernel.log "
	cd \$KT_OUT && . ./installed.sh && use_only_this_kernel || exit
	dpkg --no-triggers -i ./*.deb >install.log 2>&1 || { cat install.log >&2; exit 1; }
	cp -r built/* /var/lib/dkms/ktracer/$version && dkms install ktracer/$version >&2 &&
	modinfo -n ktracer && trace_a_known_call && rmmod ktracer &&
	dpkg --no-triggers -P ktracer ktracer-dkms >&2 && list_leftovers"
tap_is "a guest loads and unloads the module" "$status" 0
[ "$status" = 0 ] || tap_diag "$err"
tap_like "DKMS installed the module" "$out" '/updates/dkms/ktracer\.ko'
tap_like "it traced a known call" "$out" '^traced sync,entry sync,return$'
tap_like "it wrapped that call" "$out" '^Returns: +1 wrapped'
tap_like "nothing is left behind" "$out" '^left:$'
tap_done
