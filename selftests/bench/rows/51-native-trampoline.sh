# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# kt-modes: native

[ "$(uname -m)" = x86_64 ] || exit 0
figures=$(trampoline)
read -r empty hit pair clock <<<"$figures"
result native_empty "$empty" "An empty C callback behind a register-saving stub, ns"
result native_hit "$hit" "The trampoline: a recorded hit, ns"
result native_pair "$pair" "The trampoline: a call and its return, ns"
result native_clock "$clock" "One reading of the cycle counter, ns"
