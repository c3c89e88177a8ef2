// SPDX-License-Identifier: GPL-2.0-only
"use strict";

/** @type {TraceData} */
const traceData = JSON.parse(need("#data", HTMLScriptElement).text);

watchFragment();
showSummary(traceData);
showFunctions(traceData);
showLatency(traceData);
showErrors(traceData);
showLocks(traceData);
showTimeline(traceData.timeline);
showFlame(traceData);
