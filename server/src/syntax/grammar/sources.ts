import { CONNECTION_KINDS, CONNECTION_OPTIONS, FILE_FORMATS, TEXT_OPTIONS } from '../keywords';
import { AnyName, T, Text } from '../tokens';
import type { ConnectionBody, FileOption, Literal, RemoteNode, SourceNode, StatementBody } from '../tree';
import { ExpressionParser } from './expressions';

export type WithoutSpan<Node> = Node extends unknown ? Omit<Node, 'start' | 'end'> : never;

/** Where rows come from and go to: connections, sources and targets. */
export abstract class SourceParser extends ExpressionParser {
  protected readonly connection = this.RULE('connection', (): ConnectionBody => {
    this.CONSUME(T.connection);
    const name = this.SUBRULE(this.name, { ARGS: ['new name', 'a name for the connection'] });
    const product = this.oneOf(CONNECTION_KINDS);
    const origin = this.OR<Pick<ConnectionBody, 'variable' | 'address'>>([
      { ALT: () => this.CONSUME(T.env) && { variable: this.SUBRULE(this.text, { ARGS: ["a variable's name"] }) } },
      { ALT: () => ({ address: this.SUBRULE1(this.text, { ARGS: ['`env`, or a URL or a path'] }) }) },
    ]);
    const options: ConnectionBody['options'] = [];
    this.MANY(() => {
      const word = this.OR1(this.keywords(CONNECTION_OPTIONS));
      const text = this.SUBRULE2(this.text, { ARGS: ['a value'] });
      options.push({ name: word.value, text, ...this.spanFrom(word) });
    });
    return { kind: 'connection', name, product, ...origin, options };
  });

  protected readonly publish = this.RULE('publish', (): StatementBody => {
    this.CONSUME(T.publish);
    this.expect('to');
    return this.OR<StatementBody>([
      { ALT: () => ({ kind: 'publish', remote: this.SUBRULE(this.remoteTable) }) },
      {
        ALT: () => ({ kind: 'publish', path: this.SUBRULE(this.text, { ARGS: ["a connection's table, or a path"] }) }),
      },
    ]);
  });

  /** A table may be called `each`, `all` or `query`: they are keywords only where a source follows. */
  protected readonly source = this.RULE('source', (): SourceNode => {
    const scope = this.OPTION({
      GATE: () => this.isNext(Text, 2) || this.isNext(AnyName, 2),
      DEF: () => this.OR(this.keywords(['each', 'all'])),
    });
    const origin = this.OR1<Omit<SourceNode, 'options'>>({
      DEF: [
        {
          GATE: () => this.isNext(Text, 2),
          ALT: () => this.CONSUME(T.query) && { query: this.SUBRULE(this.text, { ARGS: ['a query'] }) },
        },
        { GATE: () => this.isNext(T['.'], 2), ALT: () => ({ remote: this.SUBRULE(this.remoteTable) }) },
        { GATE: () => this.isNext(T.query, 2), ALT: () => ({ remote: this.SUBRULE(this.remoteQuery) }) },
        { ALT: () => ({ table: this.nameOf(this.CONSUME(AnyName), 'table') }) },
        { ALT: () => ({ path: this.SUBRULE1(this.text, { ARGS: ['a table, or a path'] }) }) },
      ],
      IGNORE_AMBIGUITIES: true,
    });
    return { scope, ...origin, options: this.SUBRULE(this.fileOptions) };
  });

  private readonly remoteQuery = this.RULE('remoteQuery', (): RemoteNode => {
    const connection = this.nameOf(this.CONSUME(AnyName), 'connection');
    this.CONSUME(T.query);
    const query = this.SUBRULE(this.text, { ARGS: ['a query'] });
    return { connection, table: [], query, ...this.spanFrom(connection) };
  });

  private readonly remoteTable = this.RULE('remoteTable', (): RemoteNode => {
    const connection = this.nameOf(this.CONSUME(AnyName), 'connection');
    this.expect('.', '`.` and a table, or a path in single quotes');
    const first = this.SUBRULE(this.name, { ARGS: ['remote table', 'a table'] });
    const second = this.OPTION(
      () => this.CONSUME(T['.']) && this.SUBRULE1(this.name, { ARGS: ['remote table', 'a table'] }),
    );
    return { connection, table: [first, second].filter((part) => part !== undefined), ...this.spanFrom(connection) };
  });

  private readonly fileOptions = this.RULE('fileOptions', () => {
    const options: FileOption[] = [];
    this.MANY(() => options.push(this.SUBRULE(this.fileOption)));
    return options;
  });

  private readonly fileOption = this.RULE('fileOption', (): FileOption => {
    const first = this.LA(1);
    const option = this.OR<WithoutSpan<FileOption>>([
      { ALT: () => this.CONSUME(T.as) && { name: 'as', format: this.oneOf(FILE_FORMATS)?.value } },
      {
        ALT: () => ({
          name: this.OR1(this.keywords(TEXT_OPTIONS)).value,
          text: this.SUBRULE(this.text, { ARGS: ['a value'] }),
        }),
      },
      {
        ALT: () => ({
          name: this.OR2(this.keywords(['null', 'except'])).value,
          texts: this.SUBRULE(this.texts, { ARGS: ['a value'] }),
        }),
      },
      { ALT: () => this.CONSUME(T.header) && { name: 'header', line: this.SUBRULE(this.headerLine) } },
      {
        ALT: () =>
          this.CONSUME(T.footer) && {
            name: 'footer',
            lines: this.SUBRULE(this.number, { ARGS: ['a number of lines'] }),
          },
      },
      { ALT: () => this.CONSUME(T.ragged) && { name: 'ragged' } },
    ]);
    return { ...option, ...this.spanFrom(first) };
  });

  private readonly headerLine = this.RULE('headerLine', () =>
    this.OR<Literal<number | 'none'> | undefined>([
      ...this.keywords(['none']),
      { ALT: () => this.SUBRULE(this.number, { ARGS: ['a line number or `none`'] }) },
    ]),
  );

  protected readonly texts = this.RULE('texts', (wanted: string) =>
    this.listOf((n) => this.subrule(n, this.text, { ARGS: [wanted] })),
  );
}
