import { descendantsOf, type Expression } from '../syntax/expression';
import { oneOf } from './compose';
import { identifier, literal, literalList } from './quote';

/** Forms of DuckDB's grammar that look like functions, and are none once quoted. */
const SPECIAL_FORMS = new Set(['coalesce', 'if', 'ifnull', 'try']);
/** DuckDB tries the values of an `in` list one by one. */
const MOST_TRIED = 50;
const BUCKETS = 128;

/**
 * `resolve` gives the SQL of each reference, and of any other part that it knows better. Every part stands in brackets, so
 * that our grammar's precedence holds whatever DuckDB's is.
 */
export function expressionSql(expression: Expression, resolve: (node: Expression) => string | undefined): string {
  const resolved = resolve(expression);
  if (resolved !== undefined) return resolved;
  const sql = (node: Expression): string => expressionSql(node, resolve);
  const list = (nodes: Expression[]): string => nodes.map(sql).join(', ');
  const not = 'negated' in expression && expression.negated ? 'not ' : '';
  switch (expression.kind) {
    case 'null':
    case 'missing':
    case 'reference':
      return 'null';
    case 'boolean':
    case 'text':
      return literal(expression.value);
    case 'number':
      return expression.digits;
    case 'clock':
      return expression.name;
    case 'interval':
      return expression.unit
        ? `(interval (${sql(expression.amount)}) ${expression.unit})`
        : `cast(${sql(expression.amount)} as interval)`;

    case 'call': {
      const name = expression.name.text.toLowerCase();
      return `${SPECIAL_FORMS.has(name) ? name : identifier(name)}(${list(expression.args)})`;
    }
    case 'list':
      return `[${list(expression.items)}]`;
    case 'index':
      return `(${sql(expression.operand)})[${sql(expression.index)}]`;
    case 'unary':
      return `(${expression.operator} ${sql(expression.operand)})`;
    case 'binary':
      return `(${sql(expression.left)} ${expression.operator} ${sql(expression.right)})`;
    case 'is':
      return `(${sql(expression.operand)} is ${not}${expression.test})`;
    case 'between':
      return `(${sql(expression.operand)} ${not}between ${sql(expression.low)} and ${sql(expression.high)})`;
    case 'in': {
      const texts = longTextsOf(expression);
      if (texts) return `(${not}${isAmong(sql(expression.operand), texts)})`;
      return `(${sql(expression.operand)} ${not}in (${list(expression.items)}))`;
    }
    case 'like': {
      const escape = expression.escape ? ` escape ${sql(expression.escape)}` : '';
      return `(${sql(expression.operand)} ${not}${expression.operator} ${sql(expression.pattern)}${escape})`;
    }
    case 'case': {
      const branches = expression.branches.map(({ when, then }) => `when ${sql(when)} then ${sql(then)}`);
      const otherwise = expression.otherwise ? ` else ${sql(expression.otherwise)}` : '';
      return `(case ${expression.operand ? `${sql(expression.operand)} ` : ''}${branches.join(' ')}${otherwise} end)`;
    }
    case 'cast': {
      // The name is one of the types that the checks know.
      const { name, parameters } = expression.type;
      const type = parameters.length > 0 ? `${name}(${parameters.join(', ')})` : name;
      return `${expression.lenient ? 'try_cast' : 'cast'}(${sql(expression.operand)} as ${type})`;
    }
  }
}

/** A list that is worth an index. That repeats the operand, so lists inside lists get none. */
function longTextsOf({ operand, items }: Expression & { kind: 'in' }): string[] | undefined {
  const texts = items.flatMap((item) => (item.kind === 'text' ? item.value : []));
  const isLong = texts.length > MOST_TRIED && texts.length === items.length;
  return isLong && descendantsOf(operand).every(({ kind }) => kind !== 'in') ? texts : undefined;
}

/** Looks a text up among those that share its hash. A value of another type has other spellings, so it meets them all. */
function isAmong(operand: string, texts: string[]): string {
  const bucketOf = (text: string): string => `(hash(${text}) % ${BUCKETS})::integer`;
  const buckets = `list_transform(range(${BUCKETS}), lambda _bucket: list_filter(${literalList(texts)}, lambda _text: ${bucketOf('_text')} = _bucket))`;
  const isFound = `list_contains(${buckets}[${bucketOf(operand)} + 1], (${operand})::varchar)`;
  return `if(typeof(${operand}) = 'VARCHAR', ${isFound}, ${oneOf(`(${operand})`, texts)})`;
}

/** Renders the `and`, `or` and `not` of a condition, and leaves each test between them to `test`. */
export function conditionSql(condition: Expression, test: (expression: Expression) => string): string {
  if (condition.kind === 'binary' && (condition.operator === 'and' || condition.operator === 'or')) {
    return `(${conditionSql(condition.left, test)} ${condition.operator} ${conditionSql(condition.right, test)})`;
  }
  if (condition.kind === 'unary' && condition.operator === 'not')
    return `(not ${conditionSql(condition.operand, test)})`;
  return test(condition);
}
