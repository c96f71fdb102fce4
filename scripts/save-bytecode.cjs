// Runs the bundled command line once, and saves the bytecode of the functions that it called. The build calls this.
'use strict';
const { readFileSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { Script } = require('node:vm');

const dist = join(__dirname, '../dist');
const filename = join(dist, 'cli-main.js');
const script = new Script(readFileSync(filename, 'utf8'), { filename });
process.on('exit', () => writeFileSync(join(dist, 'cli-main.cache'), script.createCachedData()));
script.runInThisContext()(createRequire(filename), module, exports, dist);
