#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The Debian packages: built, checked, and installed in a guest, where DKMS builds the module.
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

cp "$KT_SRC/selftests/lib/installed.sh" out
# shellcheck disable=SC2016 # The guest expands these.
run "$KT_SRC/selftests/vm/run" --bare --smp 1 --timeout 3600 --out "$PWD/out" --log kernel.log '
	cd "$KT_OUT" && . ./installed.sh && use_only_this_kernel || exit
	KT_ONE_UNIT=1 dpkg --no-triggers -i ./*.deb >install.log 2>&1 || { cat install.log >&2; exit 1; }
	modinfo -n ktracer && trace_a_known_call && rmmod ktracer || exit
	dpkg --no-triggers -P ktracer ktracer-dkms >&2 && list_leftovers'
tap_is "a guest installs, traces and removes them" "$status" 0
[ "$status" = 0 ] || tap_diag "$err"
tap_like "DKMS built the module" "$out" '/updates/dkms/ktracer\.ko'
tap_like "it traced a known call" "$out" '^traced 1 sync$'
tap_like "nothing is left behind" "$out" '^left:$'
tap_done
