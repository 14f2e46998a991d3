const specifier = process.argv[2];
const required = Object.keys(require(specifier)).sort();

import(specifier).then((module) => {
  console.log(JSON.stringify({ imported: Object.keys(module), required }));
});
