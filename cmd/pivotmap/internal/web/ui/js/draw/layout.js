// Places the nodes of a left-to-right drawing in rows. It knows nothing of the page.

/** @typedef {{key: string, column: number, row?: number}} Placed */
/** @typedef {{from: string, to: string}} Joined */

/**
 * Moves sorted rows as little as possible until they are one apart and inside the drawing.
 * @type {(wanted: number[], height: number) => number[]}
 */
export function spread(wanted, height) {
  /** @type {{sum: number, size: number}[]} */
  const groups = [];
  wanted.forEach((row, i) => {
    const group = { sum: row - i, size: 1 };
    for (let last = groups.at(-1); last && last.sum / last.size > group.sum / group.size; last = groups.at(-1)) {
      group.sum += last.sum;
      group.size += last.size;
      groups.pop();
    }
    groups.push(group);
  });
  const offsets = groups.flatMap(({ sum, size }) => Array(size).fill(sum / size));
  return offsets.map((offset, i) => Math.max(0, Math.min(offset, height - wanted.length)) + i);
}

/**
 * Returns each node's row: its own if all state one, else near its neighbours, so that few edges cross.
 * @type {(nodes: Placed[], edges: Joined[]) => (key: string) => number}
 */
export function arrange(nodes, edges) {
  /** @type {Map<string, number>} */
  const rows = new Map(nodes.map((node) => [node.key, node.row ?? 0]));
  /** @param {string} key */
  const rowOf = (key) => rows.get(key) ?? 0;
  if (nodes.every((node) => node.row !== undefined)) return rowOf;

  const columns = [...Map.groupBy(nodes, (node) => node.column)].sort(([a], [b]) => a - b).map(([, column]) => column);
  const height = Math.max(...columns.map((column) => column.length));
  for (const column of columns) {
    for (const [i, node] of column.entries()) rows.set(node.key, i + (height - column.length) / 2);
  }
  /** @param {Placed} node */
  const pull = ({ key }) => {
    const others = edges.flatMap(({ from, to }) => (from === key ? [to] : to === key ? [from] : []));
    return { key, row: others.length ? others.reduce((sum, other) => sum + rowOf(other), 0) / others.length : rowOf(key) };
  };
  for (let sweep = 0; sweep < 6; sweep++) {
    for (const column of sweep % 2 ? columns.toReversed() : columns) {
      const pulled = column.map(pull).sort((a, b) => a.row - b.row);
      const placed = spread(
        pulled.map(({ row }) => row),
        height,
      );
      for (const [i, { key }] of pulled.entries()) rows.set(key, placed[i]);
    }
  }
  return rowOf;
}

/**
 * Gives each node of any graph a column, so that no edge spans more than one.
 * @type {(keys: string[], edges: Joined[]) => Map<string, number>}
 */
export function layer(keys, edges) {
  /** @type {Map<string, number>} */
  const columns = new Map();
  for (const start of keys) {
    if (columns.has(start)) continue;
    const part = new Map([[start, 0]]);
    for (const [key, column] of part) {
      for (const { from, to } of edges) {
        if (from === key && !part.has(to)) part.set(to, column + 1);
        if (to === key && !part.has(from)) part.set(from, column - 1);
      }
    }
    const least = Math.min(...part.values());
    for (const [key, column] of part) columns.set(key, column - least);
  }
  return columns;
}
