const { Agent } = require('toolrun');

import('toolrun').then((imported) => console.log(imported.Agent === Agent));
