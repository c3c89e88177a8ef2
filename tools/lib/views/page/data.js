// SPDX-License-Identifier: GPL-2.0-only
// What ktracedump puts in the page. Times are nanoseconds, and every string is untrusted.
"use strict";

/**
 * @typedef {object} Summary
 * @property {?string} title the traced command
 * @property {?string} damage
 * @property {?string} root these three are the options that chose the calls
 * @property {number} levels 0 for all
 * @property {number} minNs
 * @property {number} records
 * @property {number} lost
 * @property {boolean} lostUnknown more may be missing: the file is damaged, or kprobes were off
 * @property {boolean} totalsFinal false if the totals are those of a checkpoint
 * @property {number} missedReturns
 * @property {number} onNs
 * @property {?number} costPercent
 * @property {?number} slowdown how many times as long the traced work took
 * @property {number} hits
 * @property {boolean} exact
 * @property {string[]} header the lines of the text report's
 * @property {string[]} notes on the functions' counts
 */

/**
 * @typedef {object} Times
 * @property {number} calls
 * @property {number} total
 * @property {?number} net
 * @property {?number} self
 * @property {number} netCalls how many calls those two are of
 * @property {number} min
 * @property {number} max
 * @property {number} [p50]
 * @property {number} [p99]
 * @property {boolean} hasCard it is among the functions with most time
 * @property {[low: number, high: number, calls: number][]} bars
 */

/**
 * @typedef {object} SlowCall
 * @property {number} ns
 * @property {?number} at its entry's AbsSec
 * @property {string} comm
 * @property {number} tid
 * @property {string | number} result
 * @property {(string | number)[]} args none if a filter removed the entry
 */

/**
 * @typedef {object} Errors
 * @property {number} count of the origins, of which the first are here
 * @property {number} leftOut
 * @property {{error: string, name: string, path: string, calls: number, escaped: number}[]} found
 */

/**
 * @typedef {object} Waits of one lock, or of one caller
 * @property {?string} name
 * @property {?string} kind
 * @property {number} waits
 * @property {number} total
 * @property {number} max
 * @property {?string} maxWith the caller or the lock of the longest
 */

/**
 * @typedef {object} Locks
 * @property {number} nrLocks
 * @property {number} nrCallers
 * @property {number} leftOut at least this many waits have no known length
 * @property {Waits[]} byLock those with most time, as is the next
 * @property {Waits[]} byCaller
 */

/**
 * @typedef {object} TracedFunction
 * @property {string} name
 * @property {?string} module
 * @property {number} hits
 * @property {?number} rate
 * @property {?string} callers
 * @property {boolean} [partial]
 * @property {Times} [times]
 * @property {SlowCall[]} [slowest] if it has a card
 */

/**
 * @typedef {object} Flame
 * @property {number} detached stacks that start at a caller, above which nothing is known
 * @property {number} timed calls whose self time is known
 * @property {string[]} names
 * @property {[parent: number, name: number, count: number, prunedCount: number,
 *	ns: number, prunedNs: number][]} nodes
 *	Each after its parent. The first three are the roots of calls, samples and time off the CPU.
 */

/**
 * @typedef {[task: number, interrupt: number, lost: number, unknown: number]} Bin
 *	The last is 1 if records may be missing from the bin's time.
 */

/**
 * @typedef {object} Timeline
 * @property {number} startNs
 * @property {number} spanNs
 * @property {number} binNs
 * @property {{cpu: number, bins: Bin[]}[]} cpus
 * @property {number} nrMarks
 * @property {{ns: number, text: string}[]} marks the first ones, timed from startNs
 */

/**
 * @typedef {object} TraceData
 * @property {Summary} summary
 * @property {TracedFunction[]} functions the hottest
 * @property {number} nrFunctions
 * @property {number} nrTimed
 * @property {Flame} flame
 * @property {Errors} [errors]
 * @property {Locks} [locks] if contention was recorded
 * @property {Timeline} timeline
 */
