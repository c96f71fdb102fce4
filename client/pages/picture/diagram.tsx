import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { GraphNode, LoadOverview, SpecGraph } from '../../../server/src/editor-protocol';
import { failureOf, outcomeOf, totalsOf } from '../../src/wording';
import { call } from '../host';
import { layOut, type Box, type Point } from './layout';

interface Props {
  graph: SpecGraph;
  results: LoadOverview[];
  charted: string | undefined;
  onChart: (load: string) => void;
}

/** Buttons over a drawing of the arrows. They stand in the order of the spec's text, which is the order of Tab. */
export function Diagram({ graph, results, charted, onChart }: Props): JSX.Element {
  const { width, height, nodes, edges } = useMemo(() => layOut(graph), [graph]);
  const parts = [...nodes, ...edges].sort((a, b) => a.at.start.line - b.at.start.line);
  return (
    <div
      class="diagram"
      role="group"
      aria-label="Sources, loads, links and targets"
      style={{ width: px(width), height: px(height) }}
    >
      <svg width={width} height={height} aria-hidden="true">
        <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
          <path d="M0 0 8 4 0 8z" />
        </marker>
        {edges.map(({ kind, points }) => (
          <path
            class={kind === 'from' || kind === 'publish' ? 'edge' : 'edge lookup'}
            d={curveThrough(points)}
            marker-end="url(#arrow)"
          />
        ))}
      </svg>
      {parts.map((part) => {
        const shared = { style: placeOf(part.box), onClick: () => void call('openClause', part.at) };
        if ('from' in part)
          return (
            <button class="clause" title={`${part.label}: ${part.from} to ${part.to}`} {...shared}>
              {part.label}
            </button>
          );
        if (part.kind !== 'load')
          return (
            <button class={`node ${part.kind}`} title={part.id} {...shared}>
              {part.name}
            </button>
          );
        const result = results.find(({ name }) => name === part.name);
        return (
          <button class="node load" aria-current={part.name === charted} onFocus={() => onChart(part.name)} {...shared}>
            <LoadLines node={part} result={result} />
          </button>
        );
      })}
    </div>
  );
}

function LoadLines({ node, result }: { node: GraphNode; result: LoadOverview | undefined }): JSX.Element {
  const latest = result?.latest;
  const hasFailed = failureOf(latest) !== undefined;
  const run = latest && `Run ${latest.run}: ${latest.error ?? outcomeOf(latest)}`;
  return (
    <>
      <span title={node.name}>
        <strong>{node.name}</strong> <span class="faint">{node.strategy}</span>
      </span>
      <span class={hasFailed ? 'failed' : result?.pendingRows ? 'pending' : undefined}>
        {result && totalsOf(result)}
      </span>
      <span class="faint" title={run}>
        {run}
      </span>
    </>
  );
}

function px(length: number): string {
  return `${length}px`;
}

function placeOf({ x, y, width, height }: Box): Record<string, string> {
  return { left: px(x - width / 2), top: px(y - height / 2), width: px(width), height: px(height) };
}

/** Rounds each bend, from the middle of one stretch to the middle of the next. */
function curveThrough(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? 'M' : 'L'}${x} ${y}`;
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return steps.join('');
}
