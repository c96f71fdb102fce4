// Links, history and backfill, each beside the plain work that it is measured by.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { base, change, MEMBERS, spec } from '../claims.mjs';
import { BY_HAND, SPEC, WAREHOUSE } from '../folder.mjs';

const MODEL = `${spec()}
load members {
  from 'members_*.csv'
  strategy upsert
  key member_id
}
load model {
  from claims
  strategy mirror
  key claim_id
  link member to members on member_id
  column plan = member.plan
}
`;

const links = {
  name: '100 linked rows change',
  measure(folder, rows) {
    folder.write(SPEC, MODEL);
    folder.deliver('in_0.csv', base(rows));
    const members = (numbers, plan) => `select member(i) as member_id, ${plan} as plan from ${numbers} as t(i)`;
    folder.deliver('members_0.csv', members(`range(${MEMBERS})`, "'plan ' || pick(i, 1, 40)"));
    folder.run();
    folder.deliver('members_1.csv', members(`range(0, ${MEMBERS}, ${MEMBERS / 100})`, "'new'"));
    folder.run('members');
    const own = folder.run('model');
    const sum = () => folder.sql('select sum(hash(claim_id, plan)) from model', WAREHOUSE).rows;
    const followed = sum();
    const baseline = folder.run('model', '--full');
    assert.deepEqual(followed, sum());
    return { own, baseline, versus: 'a rebuild' };
  },
};

/** Times the last of the files, with the clause and without. */
function withClause(name, clause, queries) {
  const measure = (folder, rows) => {
    const timeWith = (clauses) => {
      folder.write(SPEC, spec({ clauses }));
      const runs = queries.map((query, index) => {
        folder.deliver(`in_${index}.csv`, query(rows));
        return folder.run();
      });
      queries.forEach((_, index) => fs.rmSync(folder.file(`in_${index}.csv`)));
      return runs.at(-1);
    };
    const baseline = timeWith([]);
    fs.renameSync(folder.file(WAREHOUSE), folder.file(BY_HAND));
    const own = timeWith([clause]);
    folder.expectSame();
    return { own, baseline, versus: 'the same without' };
  };
  return { name, measure };
}

export default [
  links,
  withClause('1% file with history', 'keep history', [base, change]),
  withClause('first load by backfill', 'backfill by service_date every year', [base]),
];
