# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: native

result ring_one "$(ring-write 1)" "The ring's write path, ns a record"
target "at most 20 ns" ring_one '<=' 20
[ "$(nproc)" -lt 2 ] || result ring_two "$(ring-write 2)" "The same with two writers, ns a record"
target "as with one writer, within 10%" ring_two/ring_one '~' 1 0.1
