import { SemanticTokensBuilder, type SemanticTokens, type SemanticTokensLegend } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Colour } from '../ide/colours';

/** LSP's standard kinds, so that every theme has colours for them. */
export const LEGEND: SemanticTokensLegend = {
  tokenTypes: ['type', 'namespace', 'function', 'variable'],
  tokenModifiers: ['declaration', 'readonly', 'defaultLibrary'],
};

const STYLES: Record<Colour['kind'], [type: string, ...modifiers: string[]]> = {
  load: ['type'],
  connection: ['namespace'],
  link: ['namespace'],
  rule: ['function'],
  column: ['variable'],
  computed: ['variable', 'readonly'],
  'built-in': ['variable', 'readonly', 'defaultLibrary'],
};

export function semanticTokensOf(document: TextDocument, colours: Colour[]): SemanticTokens {
  const builder = new SemanticTokensBuilder();
  for (const { start, end, kind, declares } of colours) {
    const [type, ...modifiers] = STYLES[kind];
    if (declares) modifiers.push('declaration');
    const bits = modifiers.reduce((sum, modifier) => sum | (1 << LEGEND.tokenModifiers.indexOf(modifier)), 0);
    const { line, character } = document.positionAt(start);
    builder.push(line, character, end - start, LEGEND.tokenTypes.indexOf(type), bits);
  }
  return builder.build();
}
