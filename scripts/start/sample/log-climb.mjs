import { appendFileSync } from 'node:fs';

const line = `Reached the top at ${new Date().toLocaleTimeString()}`;
appendFileSync('climbs.txt', `${line}\n`);
console.log(line);
