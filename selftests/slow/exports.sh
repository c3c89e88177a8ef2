#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The export formats, in the programs that they are for. lib/story.h describes the trace.
# lib/real_pages.sh checks the pages of traces that the module made.
. "$KT_SRC/selftests/lib/browser.sh"

readonly HERE=$KT_SRC/selftests/slow SYNTH=$KT_SRC/build/bench/synth-trace

# read_back FORMAT FILE
read_back() {
	local package

	package=$("$KT_SRC/scripts/npm-package" speedscope)
	ktracedump --format "$1" story.kt >"$2"
	node "$HERE/speedscope.js" "$package" "$2" >trees 2>&1
	LC_ALL=C sort -o trees trees
}

traces_are_made() {
	make -C "$KT_SRC" tools build/bench/synth-trace
	"$SYNTH" story.kt
	"$SYNTH" crowd.kt crowd
	"$SYNTH" mounts.kt mounts
	"$SYNTH" big.kt 10000000
}

speedscope_reads_folded() {
	read_back folded story.folded
	is "$(cut -d'|' -f2- trees)" '=1+1 1
=1+1|kthread 1
=1+1|kthread|work 1
[irq] 1
[irq]|irq_entry 1
[irq]|irq_entry|tick 1
a"b,c\x3bd 9
a"b,c\x3bd|sys_read 9
a"b,c\x3bd|sys_read|vfs_read 9
a"b,c\x3bd|sys_read|vfs_read|<img/src=x> 3
a"b,c\x3bd|sys_read|vfs_read|rw_verify 3'
}

# Weights are nanoseconds. Only vfs_read's were measured.
speedscope_reads_perfetto() {
	read_back perfetto story.json
	# The format lets a slice's end add arguments; speedscope remarks on that, and accepts it.
	sed -i '/Tried to end "vfs_read {"Ret":7}" when "vfs_read" was on the top/d' trees
	is "$(sed 's/ (pid[^|]*//' trees)" '=1+1|kthread 1
=1+1|kthread|work 1
CPU 0|irq_entry 1
CPU 0|irq_entry|tick 1
a"b,c;d|sys_read 23001
a"b,c;d|sys_read|vfs_read 6000
a"b,c;d|sys_read|vfs_read|<img/src=x> 3
a"b,c;d|sys_read|vfs_read|rw_verify 3'
	is "$(jq -c '[.traceEvents[] | select(.cat == "timed") | .name] | unique' story.json)" \
		'["vfs_read"]'
}

the_page_works_and_names_stay_text() {
	browse story.kt story
	is "$(<seen)" 'tiles: 23.8%|Unknown|35 µs|11|5
hottest: vfs_read|<img/src=x>|rw_verify|tick|work
by name: work|vfs_read|tick|rw_verify|<img/src=x>
filtered: vfs_read|vmlinux|3|27.3%|85,714
histograms: 3 calls · p50 2.01 µs · p99 3 µs · max 3 µs|6 µs in all · none left out
search: 27.3% under matches, in 1 place
before zoom: =1+1 / 1 call here and below, 9.09%; 0 here
after zoom: a"b,c;d / 9 calls here and below, 81.8%; 0 here
marker: Marker: </script><script>hacked=1</script>
injected: false'
}

a_crowded_page_is_truthful_and_usable_at_two_widths() {
	local width

	for width in 1280 500; do
		browse crowd.kt crowd "$width"
		is "$(<seen)" 'unknown: true
loss mark: true
smooth: 24 bars, true
columns: Function,Hits,Share,Total
first card: 1 call · p50 100 ms · p99 100 ms · max 100 ms|'\
'100 ms in all · 1 hit with no duration left out
cards: These are the 60 functions with most time, of 72.
lin: 1 of 1
module: 74 of 74
space: cold
cold is drawn: true
zoomed: <0.01% under matches, in 1 place; 1 outside the zoom
next match: true
absent: No function matches
flame keys: even / 5,000 calls here and below, 28.2%; 5,000 here
timeline keys: CPU 1 at 1.008389 s / Unknown: records may be missing here
histogram keys: 83.9 ms to 101 ms / 1 call, 100.0%
row keys: cold / 1 call here and below, <0.01%; 1 here'
	done
}

the_page_shows_time_callers_and_errors_and_a_link_shows_the_same() {
	local last_view='weight: By calls
neighbours: root6 calls · 100.0%|check2 calls · 33.3%|io2 calls · 33.3%
order: io|check|mount'

	browse mounts.kt mounts
	is "$(<seen)" "weights: By time|By calls
widest: io / 12 µs here and below, 75.0%; 12 µs here, in 2 calls
times: 2 µs|16 µs
slowest: 8 µs at 2.000002 s, in synth 100(0x2, 0x0, 0x0, 0x0, 0x0, 0x0) = 0|\
4 µs at 1.000002 s, in synth 100(0x1, 0x0, 0x0, 0x0, 0x0, 0x0) = 0
errors: EINVAL|check|1|1|mount ← root
weight: By time
neighbours: root16 µs · 100.0%|io12 µs · 75.0%|check2 µs · 12.5%
order: check|io|mount
$last_view"
	browse mounts.kt "$(<fragment)"
	is "$(<seen)" "$last_view"
	browse mounts.kt 'zoom=-1&weight=x&sort=%3Cimg%3E&find=(&filter=^io'
	is "$(<seen)" $'weight: By time\nneighbours: \norder: io'
}

the_page_of_ten_million_records_is_small() {
	browse big.kt summary
	[ "$(stat -c %s page.html)" -lt 10000000 ]
	has "$(<seen)" '^tiles: None\|.*\|10,000,000\|1,024'
}

tap_case traces_are_made
tap_case speedscope_reads_folded
tap_case speedscope_reads_perfetto
tap_case the_page_works_and_names_stay_text
tap_case a_crowded_page_is_truthful_and_usable_at_two_widths
tap_case the_page_shows_time_callers_and_errors_and_a_link_shows_the_same
tap_case the_page_of_ten_million_records_is_small
tap_done
