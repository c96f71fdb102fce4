// The bundles hold other people's code, whose licences must go with it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, root } from './project.mjs';

export const NOTICES = 'dist/THIRD-PARTY-NOTICES.txt';

function noticeOf(folder) {
  const { name, version, license } = readJson(join(folder, 'package.json'));
  const files = readdirSync(join(root, folder)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = files.map((file) => readFileSync(join(root, folder, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** `inputs` are the files that went into the bundles. */
export function writeNotices(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  writeFileSync(
    join(root, NOTICES),
    `${[...folders]
      .sort()
      .map(noticeOf)
      .join(`\n\n${'-'.repeat(80)}\n\n`)}\n`,
  );
}
