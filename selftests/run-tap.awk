# SPDX-License-Identifier: GPL-2.0-only
#
# Turn the log of one test file into lines of "pass|fail|skip TAB case [TAB reason]".
# A file that stops early, says nothing or fails without saying so counts as a failure.

/^1\.\.[0-9]+/ {
	planned = substr($1, 4) + 0
	has_plan = 1
	if (!planned && sub(/^[^#]*# *SKIP */, "")) {
		print "skip\tall\t" $0
		skipped_all = 1
	}
}

/^(not )?ok [0-9]+/ {
	verdict = /^ok/ && !/# XPASS/ ? "pass" : "fail"
	reason = ""
	sub(/^(not )?ok [0-9]+ *(- )?/, "")
	if (verdict == "pass" && match($0, / *# SKIP */)) {
		verdict = "skip"
		reason = substr($0, RSTART + RLENGTH)
		$0 = substr($0, 1, RSTART - 1)
	}
	print verdict "\t" ($0 == "" ? "unnamed" : $0) "\t" reason
	seen++
	failed += verdict == "fail"
}

/^# exit status [0-9]+$/ {
	status = $4
	finished = 1
}

END {
	if (!finished)
		print "fail\t did not finish"
	else if (status == 124 || status == 137)
		print "fail\t timed out or was killed"
	else if (status != 0 && status != 4 && !failed)
		print "fail\t exit status " status
	else if (!seen && !skipped_all)
		print "fail\t reported no result"
	else if (!has_plan || planned != seen)
		print "fail\t reported " seen + 0 " results, not the number planned"
}
