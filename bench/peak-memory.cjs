// Preloaded into each timed process, to tell the benchmark its peak resident memory in kilobytes.
process.on('exit', () => require('node:fs').writeSync(3, String(process.resourceUsage().maxRSS)));
