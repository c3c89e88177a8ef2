# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount
# kt-kernels: 6.12

# Probes on vfs_read(), beside the peers. The file's name has 20 bytes.
readonly READS=20000 FILE=twenty-bytes-of-name NAME='file->f_path.dentry->d_name.name'

head -c $READS /dev/zero >$FILE
cat >reads <<-EOF
	for _ in 1 2 3; do
		LC_ALL=C dd if=$FILE of=/dev/null bs=1 2>&1
	done >said
	awk '/copied/ { print \$(NF - 3) * 1e9 / $READS }' said | sort -n | sed -n 1p >ns
EOF
sh reads
untraced=$(<ns)

added() {
	result "$1" "$(calc "$(<ns) - $untraced")" "$2"
	rm ns
}

# ours KEY TEXT RECORDS, where RECORDS is 1 if the calls make any, and else 0.
ours() {
	ktracer -f --probe "vfs_read $2" -b
	sh reads
	added "$1" "Added by a hit $label"
	ktracer -t --json -f >status.json
	[ "$(sum_cpus hits)" -ge $((3 * READS)) ]
	[ $(($(sum_cpus records) >= 3 * READS)) = "$3" ]
}

# event KEY FIELDS [FILTER]
event() {
	echo "p:peer vfs_read $2" >"$TRACEFS/kprobe_events"
	echo "${3:-0}" >"$TRACEFS/events/kprobes/peer/filter"
	echo 1 >"$TRACEFS/events/kprobes/peer/enable"
	sh reads
	[ -n "${3-}" ] || expect_in_ftrace ' peer: '
	echo 0 >"$TRACEFS/events/kprobes/peer/enable"
	: >"$TRACEFS/kprobe_events"
	added "$1" "Added by a kprobe event $label"
}

# fentry KEY PROGRAM: it keeps only the latest values, in a map, and writes no records.
fentry() {
	bpftrace -e "kfunc:vfs_read $2" -c '/bin/sh reads' >output
	grep -q '^Attaching 1 probe' output
	added "$1" "Added by bpftrace's fentry $label"
}

label='with two members'
ours members 'file->f_mode file->f_flags' 1
event members_event 'm=file->f_mode f=file->f_flags'
fentry members_fentry '{ @m = (args->file->f_mode, args->file->f_flags); }'
x86_target "at most 250 with two members" members '<=' 250

label='whose condition fails'
ours rejected 'count if file->f_mode == 0' 0
event rejected_event 'm=file->f_mode c=count' 'm == 0'
fentry rejected_fentry '/args->file->f_mode == 0/ { @c = args->count; }'
x86_target "at most 150 if the condition fails" rejected '<=' 150

label='with a 20-byte string'
ours string "$NAME" 1
event string_event "n=$NAME:string"
# For a string it wants the kernel's headers, which are not where Debian's link to them says.
BPFTRACE_KERNEL_BUILD=$(readlink -f "/lib/modules/$(uname -r)/build")
BPFTRACE_KERNEL_SOURCE=${BPFTRACE_KERNEL_BUILD%-*}-common
export BPFTRACE_KERNEL_BUILD BPFTRACE_KERNEL_SOURCE
fentry string_fentry "{ @n[tid] = str(args->$NAME); }"
grep -q $FILE output
x86_target "at most 400 with a string" string '<=' 400
x86_target "at most half a kprobe event's" string/string_event '<=' 0.5
x86_target "at most half of bpftrace's" string/string_fentry '<=' 0.5
