#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Every command of docs/cookbook.md, in one guest, and what each recipe says that it shows.
. "$KT_SRC/selftests/lib/real_pages.sh"

mkdir out
# Block B of recipe N becomes out/N.B.sh.
awk '/^## / { recipe = $2 + 0; block = 0 }
	/^```$/ { file = "" }
	file { print >file }
	/^```sh$/ { file = "out/" recipe "." ++block ".sh" }' "$KT_SRC/docs/cookbook.md"

# Some traffic through a pipe, some computing, and one slow read.
cat >out/bench <<'END'
#!/bin/sh
dd if=/dev/zero bs=64 count=1000 status=none | cat >/dev/null
awk 'BEGIN { for (i = 0; i < 500000; i++) sum += i }'
sleep 0.2 | cat
END
# Guests have no network, so this one is its own test machine.
printf '#!/bin/sh\nexec sh -c "$%s"\n' 2 >out/ssh
# Ten runs would take a minute, so recipe 3 gets four, of a shorter benchmark.
sed -i 's/ in 1 2 3 4 5;/ in 1 2;/' out/3.1.sh
printf '#!/bin/sh\necho | cat\n' >out/brief
printf '#!/bin/sh\nexec waiters pipes 100\n' >out/pipes
printf '#!/bin/sh\ncat no-such-header.h || true\n' >out/make
# However fast the host is, some fsync must count as slow.
sed -i 's/ > 5ms/ > 5us/' out/18.1.sh
chmod +x out/make out/bench out/brief out/pipes out/ssh
page_recipe >out/page.1.sh

make -s -C "$KT_SRC" guest TESTS=none >&2 || exit 1
# shellcheck disable=SC2016 # The guest expands these.
run "$KT_SRC/selftests/vm/run" --smp 2 --mem 768M --out "$PWD/out" --log kernel.log --crash vmcore '
	mkdir /tmp/work && cd /tmp/work && cp "$KT_OUT"/{bench,make,ssh} . && PATH=$PWD:$PATH || exit
	modprobe -a loop ext4 && mkfs.ext4 -q /tmp/disk 32M && mkdir ext4 &&
		mount -o loop /tmp/disk ext4 || exit
	mount -t cgroup2 none /sys/fs/cgroup || exit
	for recipe in 1 2 3 4 5 6 7 9 10 11 12 13 14 15 16 17 18 19 page 8; do
		[ $recipe != 8 ] || cp run.html quiet.list bench.folded remote.kt "$KT_OUT"
		(
			[ $recipe != 3 ] || { mkdir runs && cd runs && cp "$KT_OUT/brief" bench; }
			[ $recipe != 12 ] || { mkdir mmap && cd mmap && ln -s "$(type -P mmap-threads)" bench; }
			[ $recipe != 13 ] || { mkdir pipe && cd pipe && cp "$KT_OUT/pipes" bench; }
			[[ $recipe != 1[089] ]] || cd ext4
			bash -e "$KT_OUT/$recipe.1.sh"
		) >"$KT_OUT/$recipe.out" 2>&1
		echo "status $?" >>"$KT_OUT/$recipe.out"
	done'
tap_is "the guest ran them all, and crashed in the last" "$status" 0
bash -e out/8.2.sh >>out/8.out 2>&1
echo "status $?" >>out/8.out
cp -r out "$KT_OUT/cookbook"

# shows RECIPE REGEX...
shows() {
	local regex

	tap_is "recipe $1 succeeds" "$(tail -n 1 "out/$1.out")" "status 0"
	for regex in "${@:2}"; do
		tap_like "recipe $1 shows /$regex/" "$(<"out/$1.out")" "$regex"
	done
}

shows 1 '^# Cost:' ' 100.00 +ksys_write$'
tap_check "recipe 1 leaves a page" grep -q '</html>' out/run.html
shows 2 '^# Budget: +2% '
tap_check "recipe 2 keeps most functions" test "$(grep -vc '^#' out/quiet.list)" -gt 40000
shows 3 'means of 2 and 2 runs' 'pipe_write +vmlinux +(noise|up|down) '
shows 4 'return .*vfs_read' 'p99'
shows 5 'wake' '^Lock +Taken'
shows 6 'cpu-clock|cycles' 'vfs_write'
shows 7 'PID: +[0-9]+ +CMD: ' '@'
tap_check "recipe 7 leaves folded stacks" grep -Eq ';.* [0-9]+$' out/bench.folded
shows 8 'sysrq_handle_crash'
shows 9 'sys_write'
tap_check "recipe 9 keeps a whole file" ktracedump -N out/remote.kt
shows 10 '[0-9] [mu]s +\} ext4_sync_file = 0$' ' Self +Function '
shows 11 '^ +1 +1 +EINVAL +_*ext4_fill_super ' '\} ext4_fill_super = -EINVAL$'
shows 12 'mmap_lock +rwsem ' ';down_(read|write)'
shows 13 ' waiters\[[0-9]+\] +.*;vfs_read;[a-z_]*pipe_read;' ' Life +Run +Wait +Sleep '
shows 14 '^# Selection: +cgroup /box,' ' ls$'
tap_check "recipe 14 leaves the rest out" not grep -q ' date$' out/14.out
shows 15 nbd_dev_add
tap_is "recipe 15 shows both loads" "$(grep -cE ' nbd +nbd_init ' out/15.out)" 2
shows 16 ' /etc/ld.so.cache$' 'no-such-header.h +-ENOENT'
shows 17 '^ +2 .* big$'
shows 18 'DurNSec +Ret +file' ' 0 data$'
shows 19 'event +.*block_rq_issue .*sector=[0-9]+ bytes=[1-9]' \
	'event +.*block_rq_complete .*sector=' 'entry +.*ext4_sync_file'
shows page
check_real_pages
tap_done
