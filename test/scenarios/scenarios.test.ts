import fs from 'node:fs';
import { describe } from 'vitest';
import { playCases } from './play';

const folder = new URL('.', import.meta.url);
describe.each(fs.readdirSync(folder).filter((name) => name.endsWith('.cases')))('%s', (file) =>
  playCases(new URL(file, folder)),
);
