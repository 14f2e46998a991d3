// The first table as a dot plot: each contender's cost as a multiple of toolrun's, on a log scale.
// It has no background, and its colours show on white and on black.

const INK = '#768390';
const MARKS = {
  floor: ['#768390', 'M-1.5 -7h3v14h-3z'],
  pi: ['#2f81f7', 'M-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0'],
  ai: ['#d9730d', 'M-4.5 -4.5h9v9h-9z'],
  tanstack: ['#1f9d6b', 'M0 -6l6 11h-12z'],
  langgraph: ['#b45fd0', 'M0 -6l6 6l-6 6l-6 -6z'],
};
const [WIDTH, LEFT, RIGHT, TOP, ROW] = [820, 290, 790, 84, 26];

const text = (x, y, anchor, content) =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${content}</text>`;

const mark = (name, x, y) =>
  `<path transform="translate(${x} ${y})" fill="${MARKS[name][0]}" d="${MARKS[name][1]}"/>`;

const line = (path, opacity) => `<path d="${path}" stroke="${INK}" opacity="${opacity}"/>`;

export function chart({ rows }) {
  const points = rows.flatMap(({ cells: { toolrun, ...others } }, row) =>
    Object.entries(others).map(([name, cost]) => ({ name, row, log: Math.log10(cost / toolrun) })),
  );
  const least = Math.floor(Math.min(0, ...points.map(({ log }) => log)));
  const most = Math.ceil(Math.max(1, ...points.map(({ log }) => log)));
  const x = (log) => Math.round(LEFT + ((log - least) / (most - least)) * (RIGHT - LEFT));
  const y = (row) => TOP + row * ROW;
  const bottom = y(rows.length) - ROW / 2;
  const title = "Cost as a multiple of toolrun's. Right of the line, toolrun is cheaper.";

  const shapes = [text(WIDTH / 2, 20, 'middle', title)];
  Object.keys(MARKS).forEach((name, i) => {
    shapes.push(mark(name, LEFT + i * 100, 46), text(LEFT + i * 100 + 12, 50, 'start', name));
  });
  for (let log = least; log <= most; log++) {
    shapes.push(line(`M${x(log)} ${TOP - ROW / 2}V${bottom}`, log === 0 ? 1 : 0.25));
    shapes.push(text(x(log), bottom + 18, 'middle', log === 0 ? 'toolrun' : `${10 ** log}×`));
  }
  rows.forEach(({ title }, row) => {
    shapes.push(
      line(`M${LEFT} ${y(row)}H${RIGHT}`, 0.15),
      text(LEFT - 14, y(row) + 4, 'end', title),
    );
  });
  for (const { name, row, log } of points) shapes.push(mark(name, x(log), y(row)));

  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 30}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="${INK}">
<title>${title}</title>
${shapes.join('\n')}
</svg>
`;
}
