# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # _init_completion sets cur, prev and words.
#
# Bash completion for ktracer's commands. Options, columns and formats come from --help,
# so they are those of the installed version.

# Offer the words on stdin that start like the last item of a list, by commas.
_ktracer_offer() {
	local item=${cur##*,}

	mapfile -t COMPREPLY < <(awk -v item="$item" -v before="${cur%"$item"}" '
		{ for (i = 1; i <= NF; i++)
			if (index(tolower($i), tolower(item)) == 1 && !seen[$i]++)
				print before $i }')
	__ltrim_colon_completions "$cur"
}

_ktracer_options() {
	"${words[0]}" "$1" 2>&1 | sed -n 's/^ \+\(-[^ ,]*\(, -[^ ]*\)\?\).*/\1/p' |
		sed 's/[=[].*//; s/,/ /'
}

_ktracer_columns() {
	ktracedump --help | awk '
		/^Columns/ { on = 1; next }
		!NF { on = 0 }
		on {
			name = $1 == "*" ? $2 : $1
			if (split(name, ends, /0\.\./) < 2)
				print name
			for (i = 0; ends[2] != "" && i <= ends[2]; i++)
				print ends[1] i
		}'
}

# _ktracer_symbols TYPES: an empty word would offer some 100,000.
_ktracer_symbols() {
	[ -z "${cur##*,}" ] || grep -F -- " ${cur##*,}" /proc/kallsyms |
		awk -v types="$1" 'index(types, $2) && $3 !~ /^__pfx_|\.cold/ { print $3 }'
}

_ktracer_installed() {
	sed 's/\.ko.*//; s|.*/||; y/-/_/' "/lib/modules/$(uname -r)/modules.dep" 2>/dev/null
}

_ktracer_events() {
	cputrack -h 2>/dev/null | sed -nE '/^[A-Z].*(events|names):$|^Events/,/^$/{/^ /p}'
}

# True if the word is part of a command to run, which starts after "--".
_ktracer_command() {
	local i

	for ((i = 1; i < COMP_CWORD; i++)); do
		if [ "${COMP_WORDS[i]}" = -- ]; then
			_command_offset $((i + 1))
			return 0
		fi
	done
	return 1
}

_ktracer_complete() {
	# shellcheck disable=SC2034 # _init_completion sets it.
	local cur prev words cword command=${1##*/}

	_init_completion -n : || return
	_ktracer_command && return

	case $command:$prev in
	ktracer:-[arS] | ktracer:--returns | ktracer:--graph | ktracer:--stop-when | ktracer:--probe | \
		ktracedump:--latency | ktracedump:--per | ktracedump:--root)
		_ktracer_offer < <(_ktracer_symbols tT) ;;
	ktracer:-e)
		_ktracer_offer < <(grep -o ' __traceiter_[a-z0-9_]*' /proc/kallsyms | cut -c14-) ;;
	ktracer:--global)
		_ktracer_offer < <(_ktracer_symbols bBdDrR) ;;
	ktracer:--cgroup)
		cur=${cur:-/sys/fs/cgroup/}
		_filedir -d ;;
	ktracer:-m)
		_ktracer_offer < <(echo vmlinux; cut -d' ' -f1 /proc/modules; _ktracer_installed) ;;
	ktracer:--pmu | ktracer:--sample | llcstat:--events | cputrack:-c)
		_ktracer_offer < <(_ktracer_events) ;;
	ktracedump:-[JjSf] | ktracedump:--by)
		_ktracer_offer < <(_ktracer_columns) ;;
	ktracedump:--format)
		_ktracer_offer < <(ktracedump --help | sed -n 's/^Formats://p') ;;
	ktracedump:--weight)
		_ktracer_offer <<<'calls time offcpu' ;;
	ktprof:--format)
		_ktracer_offer <<<'text csv jsonl folded' ;;
	ktprof:--by | ktracedump:--profile)
		_ktracer_offer <<<'exec pid kstack ustack stack' ;;
	*:-p | ktracer:-P)
		_pids ;;
	*)
		if [[ $cur != -* ]]; then
			_filedir
		elif [[ $command = ktracer || $command = ktracedump ]]; then
			_ktracer_offer < <(_ktracer_options --help)
		else
			_ktracer_offer < <(_ktracer_options -h)
		fi
		;;
	esac
}

complete -F _ktracer_complete ktracer ktracedump cputrack cpuwalk llcstat ktprof
