// Each reader has a quick way for what is written in the usual manner. Here it meets the plain way on the same values.
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { Project } from './project';
import { STYLE, styled, workbook } from './workbook';

async function outcome(name, content, ...clauses) {
  const project = Project.of(
    `from '${name}' ${clauses.shift() ?? ''}`,
    'strategy append',
    'limit trapped 100%',
    ...clauses,
  );
  const { counts, notices } = await project.write(name, content).run();
  return {
    counts,
    notices,
    rows: await project.rows("select columns(lambda name: name[1] <> '_') from t order by _row"),
    trapped: await project.rows('select _line, _rules, _text, _review_id from t_trapped order by _line'),
  };
}

test('JSON rows are read alike before and after their shape is known', async () => {
  const usual = Array.from({ length: 300 }, (_, id) => `{"id":${id},${id % 2 ? '"n":1.10,' : ''}"s":"x","o":[${id}]}`);
  const valid = [
    '{ "id" : -1 , "n" : 12345678901234567890.10 , "s" : "é\\n\\"\\ud83d\\ude00" , "o" : { "a" : [1.0, "] }"] } }',
    '{"id":-2,"n":null,"s":"1","o":"text"}',
    '{"s":1e2,"id":-3}',
    '{"id":-4,"o":[[[[[[1.50]]]]]]}',
    '{"id":-5,"\\u0073":true}',
    '{}',
  ];
  const broken = [
    '{"id":-6,}',
    '{"id":-7 "s":"x"}',
    '{"id":-8,"id":-9}',
    '{"id":-10,"s":"x","\\u0073":"y"}',
    '{"id":-11,"o":[1,}}',
    '{"id":-11,"o":{"a":[1],}}',
    '{"id":-11,"o":["a""b"]}',
    '{"id":-12,"s":"\\ud83d"}',
    '{"id":013}',
    '{"id":-14}}',
    '{"id":-15,"never":1,"o":[,]}',
  ];
  const read = async (lines) => {
    const { rows, trapped } = await outcome('a.jsonl', lines.join('\n'));
    return { rows: rows.map(String).sort(), trapped: trapped.map(([, ...rest]) => rest) };
  };
  const plain = await read([usual[1], ...valid, ...broken, ...usual]);
  expect(plain.trapped.map(([, text]) => text)).toEqual(broken);
  expect(await read([usual[1], ...usual, ...valid, ...broken])).toEqual(plain);
});

test.each(['', 'footer 2'])('CSV records are read alike whether copied or cut into cells: %s', async (option) => {
  // Far more than is decoded at once, with characters and line ends that lie across the cuts.
  const notes = ['a\nb', 'é€😀\r\n""c""\rd', '', `plain ${'x'.repeat(200)}`, ' padded,\n '];
  const file = (padding) => {
    const rows = Array.from({ length: 25_000 }, (_, id) => `${id},${padding}"${notes[id % notes.length]}"`);
    return ['id,note', ...rows, `-1,${padding}"one\n-2,row"`, '-3,x,y', 'total,', ',', 'end,', '', ''].join('\r\n');
  };
  const read = (padding) => outcome('a.csv', file(padding), option, 'trap late when id = 24998');
  // Padding before a quote is dropped, and rules the quick way out.
  const plain = await read(' ');
  expect(plain.rows.slice(0, 2).map(([, note]) => note)).toEqual(['a\nb', 'é€😀\r\n"c"\rd']);
  expect(plain.trapped[0][0]).toBe('44999');
  expect(plain.notices).toEqual([expect.stringContaining('lines 45002 to 45003')]);
  expect(await read('')).toEqual(plain);
});

test('a broken character is found though only ASCII follows it', async () => {
  const top = `id\n${'1234567\n'.repeat(1 << 18)}`.slice(0, (1 << 21) - 1);
  const project = Project.of("from 'a.csv' footer 1", 'strategy append');
  project.write('a.csv', Buffer.from(`${top}\xc3${'\n'.repeat(1 << 16)}\xa9\n`, 'latin1'));
  expect(await project.failure()).toMatch(/not UTF-8/);
});

test('cells are read alike with and without the XML parser', async () => {
  const cells = [
    1.5,
    'a\tb',
    'a\r\nb',
    'a &lt; b',
    '_x0041_',
    '',
    styled(45322.123456, STYLE.datetime),
    { xml: 't="s"><v>0</v>' },
    { xml: 't="s"><v>1</v>' },
    { xml: 's="1"><v></v>' },
  ];
  const rows = [['id', 'v'], ...Array.from({ length: 3000 }, (_, id) => [id, cells[id % cells.length]])];
  const hidden = '<c r="B9"><v>0</v></c><si><t>hidden</t></si>';
  const strings = `<!-- <a>${hidden} --><si><t xml:space="preserve">é é</t></si><si><t><![CDATA[${hidden}]]></t></si>`;
  const quick = workbook({ Data: rows }, { strings });
  // A space before the end of a tag means nothing, and rules the quick way out.
  const spaced = Object.entries(unzipSync(quick)).map(([name, bytes]) => [
    name,
    strToU8(strFromU8(bytes).replace(/<!\[CDATA.*?\]\]>|(<\/c|<\/si)>/g, (all, tag) => (tag ? `${tag} >` : all))),
  ]);
  const plain = await outcome('a.xlsx', zipSync(Object.fromEntries(spaced)));
  expect(plain.rows.slice(0, cells.length).map(([, v]) => v)).toEqual([
    '1.5',
    'a\tb',
    'a\nb',
    'a < b',
    'A',
    null,
    '2024-01-31 02:57:46.598',
    'é é',
    hidden,
    null,
  ]);
  expect(await outcome('a.xlsx', quick)).toEqual(plain);
});
