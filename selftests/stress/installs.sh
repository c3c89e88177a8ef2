#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(*-*)
#
# guest/all_functions.sh, with every function installed and removed ten times.
KT_INSTALLS=10 exec bash "$KT_SRC/selftests/guest/all_functions.sh"
